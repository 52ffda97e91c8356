import { lstatSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { verdictOf } from "../../testing/action.ts";
import { scratchFolder } from "../../testing/scratch.ts";

// Root can open any folder, so a refusal has to be played.
vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, lstatSync: vi.fn(fs.lstatSync) };
});
const { lstatSync: realLstat } = await vi.importActual("node:fs");

function decide(command, { files = {}, links = {}, rules = {}, environment = {}, cwd = "project" } = {}) {
  const root = scratchFolder({ "project/src/a.ts": "", "project/build/a.js": "", "outside/secret": "", ...files });
  for (const [path, target] of Object.entries({ "project/out": "../outside", "project/in": "src", ...links }))
    symlinkSync(target, join(root, path));
  const write = { allow: [join(root, "project")], ...rules.write };
  return verdictOf(command, {
    cwd: join(root, cwd),
    environment: { HOME: join(root, "outside"), ...environment },
    rules: { ...rules, write },
  }).decision;
}

it.each([
  ["touch in/b.ts", "accept"],
  ["touch out/x", "reject"],
  ["touch out/../x", "reject"],
  ["rm out", "accept"],
  ["rm -r out/", "reject"],
  ["rm -rf .", "accept"],
  ["find . -name '*.js' -delete", "accept"],
  ["find . -type f -exec chmod 600 {} +", "accept"],
  ["chmod 600 ./*", "reject"],
  ["rm ./*/secret", "reject"],
  ["mv out o; touch o/x", "reject"],
  ["cd out && cd .. && touch x", "quarantine"],
  ["touch ~/x", "reject"],
  ['touch "$OUT/x"', "accept"],
  ['touch "$MISSING/x"', "quarantine"],
  ["cd src && sed -i s/a/b/ *.ts", "accept"],
  ["cd src && touch ./-e.ts && sed -i s/a/b/ *.ts", "quarantine"],
])("%s: %s", (command, decision) => {
  expect(decide(command, { environment: { OUT: "build" } })).toBe(decision);
});

it("follows a dangling link, and ends on a loop of them", () => {
  expect(decide("echo x > new", { links: { "project/new": "../outside/new" } })).toBe("reject");
  expect(decide("echo x > loop", { links: { "project/loop": "loop" } })).not.toBe("reject");
});

it("does not take a folder that it cannot open to be empty, if the command may open it", () => {
  vi.mocked(lstatSync).mockImplementation((path, options) => {
    if (path.includes("/locked/")) throw Object.assign(new Error("refused"), { code: "EACCES" });
    return realLstat(path, options);
  });
  onTestFinished(() => vi.mocked(lstatSync).mockReset());
  expect(decide("touch locked/link/x")).toBe("accept");
  expect(decide("chmod 700 locked; touch locked/link/x")).toBe("quarantine");
});

it("sees a file whose name would be a flag", () => {
  expect(decide("sed -i s/a/b/ *.ts", { files: { "project/-e.ts": "" } })).toBe("quarantine");
});

it("works in a project reached through a link", () => {
  expect(decide("touch a && cd src && touch ../b", { links: { alias: "project" }, cwd: "alias" })).toBe("accept");
});

it("judges a tree by the denied files that are in it", () => {
  const rules = { write: { deny: [".env"] }, read: { deny: [".env", "secret"] } };
  const files = { "project/src/.env": "" };
  expect(decide("rm -rf build; grep -r x build", { rules, files })).toBe("accept");
  expect(decide("mv src/a.ts b.ts; cp -r build dist", { rules, files })).toBe("accept");
  expect(decide("cp -r src lib", { rules: { write: rules.write }, files })).not.toBe("accept");
  expect(decide("rm -rf src", { rules, files })).toBe("reject");
  expect(decide("grep -r x src", { rules, files })).not.toBe("accept");
  expect(decide("cat out/*", { rules })).toBe("reject");
  expect(decide("cp src/a.ts build/secret; grep -r x build", { rules })).toBe("quarantine");
});

it("does so in a large tree too", () => {
  const files = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`project/build/${index}.js`, ""]));
  const rules = { write: { deny: [".env"] } };
  expect(decide("rm -rf build", { rules, files })).toBe("accept");
  expect(decide("rm -rf build", { rules, files: { ...files, "project/build/z/.env": "" } })).toBe("reject");
});
