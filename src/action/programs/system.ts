import { printsSystemName } from "./coreutils/printers.ts";
import { reader } from "./engine/inputs.ts";
import { inert, type Models, named, program } from "./engine/program.ts";
import type { ProgramModel } from "./invocation.ts";

/** No argument makes one of these write, run a program or show a file. */
const INERT = "which whereis ps pidof pstree uptime free w cal ncal locale getconf lscpu clear tput";

const INTERPRETERS = `python python2 python3 python3.8 python3.9 python3.10 python3.11 python3.12 python3.13 python3.14
  node perl ruby php`;
const OTHER_INTERPRETERS = "lua pypy3 ipython deno bun tsx ts-node java Rscript julia zsh ksh fish sqlite3 psql mysql";
const BUILD_TOOLS = `make cmake ninja meson bazel gradle mvn ant cargo rustc go dotnet gcc g++ cc c++ clang clang++ javac
  tsc vite webpack esbuild sphinx-build sphinx-apidoc docker podman`;
const PACKAGE_MANAGERS = "npm npx pnpm yarn pip pip3 pipx uv uvx poetry conda gem bundle composer apt apt-get yum brew";
const TEST_TOOLS = `pytest py.test tox nox coverage jest vitest mocha rspec eslint prettier biome pylint flake8 mypy ruff
  black isort pre-commit django-admin`;

function runsCode(what: string): ProgramModel {
  return (call) =>
    call.opaque("opaque-code", `${call.name} ${what}, which cannot be checked; run it confined, or name it in trust`);
}

const interpreter: ProgramModel = (call) => {
  if (call.args.length !== 1 || call.args[0] !== "--version") runsCode("runs a program")(call);
};

/** Programs that report on the system. */
export const SYSTEM: Models = {
  ...named(INERT, inert),
  pgrep: program("f|full l|list-name a|list-full x|exact c|count n|newest o|oldest i|ignore-case u|euid= P|parent= d="),
  who: program("a|all b|boot H|heading l|login m q|count r|runlevel s|short u|users T", (call, args) => {
    for (const file of args.operands.length === 1 ? args.operands : []) call.read(file);
  }),
  users: reader(""),
  hostname: program({ flags: "s|short I|all-ip-addresses", isPartial: true }, (call, args) => {
    if (args.operands.length > 0) call.opaque("unknown-argument", "hostname with an operand renames the machine");
    printsSystemName("s")(call, args);
  }),
};

/** Programs known to run code that the command line does not show. */
export const CODE_RUNNERS: Models = {
  ...named(INTERPRETERS, interpreter),
  ...named(OTHER_INTERPRETERS, runsCode("runs a program")),
  ...named(BUILD_TOOLS, runsCode("runs the project's build steps and plug-ins")),
  ...named(PACKAGE_MANAGERS, runsCode("runs the scripts of packages")),
  ...named(TEST_TOOLS, runsCode("loads the project's code and configuration")),
};
