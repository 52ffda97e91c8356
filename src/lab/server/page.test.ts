import { chromium } from "playwright-core";
import { describe, expect, it, onTestFinished } from "vitest";
import { systemProgram } from "../../testing/needs.ts";
import { openContext } from "../context.ts";
import { startServer } from "./server.ts";

const executablePath = systemProgram("chromium");
const QUIET_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

describe.skipIf(!executablePath)("the page", () => {
  it("plays an episode on the real solver, from this server alone", async () => {
    const context = openContext({ workers: 1 });
    const server = await startServer(context, { port: 0 });
    const browser = await chromium.launch({ executablePath, args: QUIET_FLAGS, timeout: 0 });
    onTestFinished(async () => {
      await Promise.all([browser.close(), server.close(), context.close()]);
    });
    const page = await browser.newPage({ viewport: { width: 1200, height: 780 } });
    page.setDefaultTimeout(0);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(server.url) || faults.push(request.url()));
    const settled = () => page.locator("main[aria-busy=false]").waitFor();
    const press = async (name) => {
      await page.getByRole("button", { name }).click();
      await settled();
    };
    const text = (selector) => page.locator(selector).innerText();

    await page.goto(server.url);
    await settled();
    expect(await text("#figures")).toMatch(/infeasible\s+Elongation\s+6\.137/);
    expect(await text("#constraints")).toMatch(/average triangularity\s+-0\.4747\s+≤ -0\.5\s+≤ -0\.4950\s+-0\.0203/);
    const outline = await page.locator("#sections svg").innerHTML();

    await press("rotational_transform increase medium");
    await press("triangularity_scale increase medium");
    await press("Submit");
    expect(await text("#figures")).toMatch(/high fidelity\s+feasible[\s\S]*Score\s+0\.292/);
    expect(await text("#history tr:last-child")).toMatch(/verified score \+0\.292\d, shaping -/);
    expect(await text("#return")).toContain("+0.292");
    expect(await page.locator("#sections svg").innerHTML()).not.toBe(outline);
    expect(await page.getByRole("button", { name: "Restore best" }).isDisabled()).toBe(true);
    expect(await text("#legend")).toMatch(/\d\.\d\d T[\s\S]*\d\.\d\d T/);
    expect(await countColours(page, "#plasma canvas")).toBeGreaterThan(50);

    await page.getByLabel("Reward").selectOption("v0");
    await press("New episode");
    await press("Restore best");
    expect(await text("#history")).toMatch(/^restore best\s+-0\.1000\s+step cost -0\.1000\s*$/);
    expect(faults).toEqual([]);
  });
});

/** How many clearly different colours an element shows: a blank or grey picture has few. */
async function countColours(page, selector) {
  const picture = [...(await page.locator(selector).screenshot())];
  return page.evaluate(async (bytes) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(bytes)]));
    const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
    canvas.drawImage(image, 0, 0);
    const pixels = new Uint32Array(canvas.getImageData(0, 0, image.width, image.height).data.buffer);
    return new Set(pixels.map((pixel) => pixel & 0xf0f0f0)).size;
  }, picture);
}
