// Starts the server as a client's entry or a bundle says, on the sample GitLab, and calls a tool.
//
//   start.mjs cursor FILE
//   start.mjs bundle FOLDER NPM_PREFIX
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import fs from "node:fs";
import { createInterface } from "node:readline";

const [kind, place, prefix] = process.argv.slice(2);
const readJSON = (file) => JSON.parse(fs.readFileSync(file, "utf8"));

// The makers' library fills in the settings, as it does for a user who has changed only one.
async function bundleEntry() {
  const { getMcpConfigForManifest } = await import(`${prefix}/node_modules/@anthropic-ai/mcpb/dist/index.js`);
  const entry = await getMcpConfigForManifest({
    manifest: readJSON(`${place}/manifest.json`),
    extensionPath: place,
    systemDirs: {},
    userConfig: { read_only: true },
    pathSeparator: "/",
  });
  assert.doesNotMatch(JSON.stringify(entry), /\$\{/, "a setting that was left empty stays a placeholder");
  return entry;
}

const entry = kind === "bundle" ? await bundleEntry() : readJSON(place).mcpServers.gitlab;
const server = spawn(entry.command, ["--demo"], { env: entry.env, stdio: ["pipe", "pipe", "inherit"], timeout: 30_000 });
const replies = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
async function request(id, method, params) {
  server.stdin.write(JSON.stringify({ jsonrpc: "2.0", id, method, params }) + "\n");
  return JSON.parse((await replies.next()).value).result;
}
const call = (id, name, action, params) =>
  request(id, "tools/call", { name, arguments: { action, params: { project_id: "my-group/my-project", ...params } } });

await request(1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "ci", version: "1" } });
const read = await call(2, "gitlab_read_action", "issue.get", { issue_iid: 2 });
assert.equal(read.structuredContent.iid, 2);
const write = await call(3, "gitlab_execute_action", "issue.create", { title: "New" });
assert.equal(write?.structuredContent?.title === "New", kind !== "bundle", "only the bundle is set to read-only");
server.stdin.end();
console.log(`${kind}: ${entry.command} answers`);
