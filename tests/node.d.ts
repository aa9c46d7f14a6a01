// What the scripts' tests use of Node. Its full types would also apply to the page's scripts.

declare module "node:test" {
  export function test(name: string, run: () => void): void;
}

declare module "node:assert/strict" {
  export function deepEqual(actual: unknown, expected: unknown): void;
}

declare module "node:fs" {
  export function readFileSync(file: URL, encoding: "utf8"): string;
}
