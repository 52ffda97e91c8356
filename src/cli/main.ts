#!/usr/bin/env node
const { runProgram } = await import("./program.ts");
await runProgram(process.argv.slice(2));

export {};
