import { closeSync, openSync, readSync } from "node:fs";
import { errorCode, fileError, InputError } from "../errors.ts";

export const MEBIBYTE: number = 2 ** 20;
const CHUNK_BYTES = 2 ** 16;

/** How a file is named in messages; `-` stands for standard input. */
export function displayName(file: string): string {
  return file === "-" ? "standard input" : file;
}

export function describeSize(bytes: number): string {
  return bytes >= MEBIBYTE ? `${bytes / MEBIBYTE} MiB` : `${bytes / 1024} KiB`;
}

/** Reads a file (`-` for stdin), and stops as soon as it is past the limit. */
export function readBytes(file: string, maxBytes: number = 16 * MEBIBYTE): Buffer {
  const name = displayName(file);
  let descriptor = 0;
  try {
    if (file !== "-") descriptor = openSync(file, "r");
    const chunks: Buffer[] = [];
    let total = 0;
    for (let chunk = readChunk(descriptor); chunk.length > 0; chunk = readChunk(descriptor)) {
      total += chunk.length;
      if (total > maxBytes) throw new InputError(`larger than the limit of ${describeSize(maxBytes)}`, { file: name });
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch (error) {
    throw fileError(error, name);
  } finally {
    if (descriptor !== 0) closeSync(descriptor);
  }
}

function readChunk(descriptor: number): Buffer {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (;;) {
    try {
      return buffer.subarray(0, readSync(descriptor, buffer));
    } catch (error) {
      // A non-blocking stdin has nothing yet.
      if (errorCode(error) !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

/** UTF-16, as PowerShell and Excel write it, shows in its byte-order mark or in the zero half of an ASCII letter. */
export function sniffEncoding(start: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  const [first, second] = start;
  if ((first === 0xff && second === 0xfe) || (first > 0 && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second > 0)) return "utf-16be";
  return "utf-8";
}

/** Text with `\n` line ends and no byte-order mark. Bytes that are not UTF-8 are read as Windows-1252. */
export function decodeText(bytes: Uint8Array): string {
  let text: string;
  try {
    text = new TextDecoder(sniffEncoding(bytes), { fatal: true }).decode(bytes);
  } catch {
    text = new TextDecoder("windows-1252").decode(bytes);
  }
  return text.replace(/^\uFEFF+/, "").replace(/\r\n?/g, "\n");
}

export function readText(file: string, maxBytes?: number): string {
  return decodeText(readBytes(file, maxBytes));
}
