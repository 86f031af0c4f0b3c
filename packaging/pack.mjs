// Packs the binaries of a GoReleaser build as npm packages and as bundles for Claude Desktop, and publishes nothing.
// It needs npm and mcpb on the PATH.
//
//   node packaging/pack.mjs [DIST]
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const here = path.dirname(fileURLToPath(import.meta.url));
const root = path.dirname(here);
const dist = path.resolve(process.argv[2] ?? path.join(root, "dist"));

const readJSON = (...parts) => JSON.parse(fs.readFileSync(path.join(...parts), "utf8"));
const { version } = readJSON(dist, "metadata.json");
const server = readJSON(root, "server.json");
const manifest = readJSON(here, "manifest.json");
const binaries = readJSON(dist, "artifacts.json")
  .filter((artifact) => artifact.type === "Binary")
  .map((artifact) => ({
    file: path.resolve(root, artifact.path),
    name: path.basename(artifact.path),
    os: { windows: "win32" }[artifact.goos] ?? artifact.goos,
    cpu: { amd64: "x64" }[artifact.goarch] ?? artifact.goarch,
  }));
if (binaries.length === 0) {
  throw new Error(`${dist} has no binary; run goreleaser first`);
}

// packed lays out a folder with the license, copies of files and one JSON file, and has a tool pack it.
function packed(files, jsonName, json, pack) {
  const folder = fs.mkdtempSync(path.join(dist, "pack-"));
  for (const [to, from] of Object.entries({ LICENSE: path.join(root, "LICENSE"), ...files })) {
    fs.cpSync(from, path.join(folder, to));
  }
  fs.writeFileSync(path.join(folder, jsonName), JSON.stringify(json, null, 2) + "\n");
  pack(folder);
  fs.rmSync(folder, { recursive: true });
}

function run(program, ...args) {
  execFileSync(program, args, { stdio: ["ignore", "ignore", "inherit"] });
}

function npmPackage(fields, files) {
  const repository = { type: "git", url: `git+${server.repository.url}.git` };
  const json = { version, description: manifest.description, license: manifest.license, repository, ...fields };
  packed(files, "package.json", json, (folder) => {
    run("npm", "pack", "--silent", "--pack-destination", path.join(dist, "npm"), folder);
  });
}

function bundle({ file, name, os, cpu }) {
  const entry = `server/${name}`;
  const json = structuredClone({ ...manifest, version, compatibility: { platforms: [os] } });
  json.server.entry_point = entry;
  json.server.mcp_config.command = "${__dirname}/" + entry;
  packed({ [entry]: file }, "manifest.json", json, (folder) => {
    run("mcpb", "pack", folder, path.join(dist, "mcpb", `gitlab-mcp-${version}-${os}-${cpu}.mcpb`));
  });
}

for (const folder of ["npm", "mcpb"]) {
  fs.rmSync(path.join(dist, folder), { recursive: true, force: true });
  fs.mkdirSync(path.join(dist, folder));
}
const optionalDependencies = {};
for (const binary of binaries) {
  const name = `@gitlab-mcp/${binary.os}-${binary.cpu}`;
  optionalDependencies[name] = version;
  const fields = { name, os: [binary.os], cpu: [binary.cpu], preferUnplugged: true };
  npmPackage(fields, { [`bin/${binary.name}`]: binary.file });
  bundle(binary);
}
npmPackage(
  {
    name: "@gitlab-mcp/cli",
    mcpName: server.name,
    bin: { "gitlab-mcp": "launcher.js" },
    engines: { node: ">=18" },
    optionalDependencies,
  },
  {
    "launcher.js": path.join(here, "launcher.js"),
    "README.md": path.join(root, "README.md"),
    "SKILL.md": path.join(root, "SKILL.md"),
  },
);
console.log(`Packed version ${version} for ${binaries.length} platform(s) in ${dist}/npm and ${dist}/mcpb`);
