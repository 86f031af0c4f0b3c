#!/usr/bin/env node
// Starts the binary for this platform, which npm has installed as an optional dependency.
"use strict";
const { spawn } = require("node:child_process");
const { signals } = require("node:os").constants;

const platform = `${process.platform}-${process.arch}`;
const program = process.platform === "win32" ? "gitlab-mcp.exe" : "gitlab-mcp";

function fail(message) {
  console.error(`gitlab-mcp: ${message}`);
  process.exit(1);
}

let path;
try {
  path = require.resolve(`@gitlab-mcp/${platform}/bin/${program}`);
} catch {
  fail(
    `the package @gitlab-mcp/${platform} is not installed. Install again without --omit=optional; ` +
      "there are binaries for Linux, macOS and Windows on x64 and arm64",
  );
}

const child = spawn(path, process.argv.slice(2), { stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  // The program must get to say what it did. Windows tells it by the console, and there kill would end it at once.
  process.on(signal, () => process.platform === "win32" || child.kill(signal));
}
child.on("error", (error) => fail(`${path} cannot be started: ${error.message}`));
child.on("exit", (status, signal) => process.exit(status ?? 128 + signals[signal]));
