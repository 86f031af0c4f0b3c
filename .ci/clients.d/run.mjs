// Lets each client pick the server up from "gitlab-mcp setup", and checks what its model and GitLab then receive.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { description, startGitLab, startModel, token } from "./standins.mjs";

assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "run this through .ci/clients, which leaves only loopback");

const work = import.meta.dirname;
const binary = join(work, "gitlab-mcp");
const installed = (path) => join(work, "node_modules", path);

// Each client gives the files, variables and command that point it at the stand-in model.
const clients = {
  codex: (model) => ({
    asks: true,
    files: {
      ".codex/config.toml": `model = "stand-in"
model_provider = "stand-in"

[model_providers.stand-in]
name = "stand-in"
base_url = "${model}/v1"
wire_api = "responses"
`,
    },
    command: [installed(".bin/codex"), "exec", "--yolo", "--skip-git-repo-check", "go"],
  }),
  gemini: (model) => ({
    files: { ".gemini/settings.json": JSON.stringify({ security: { auth: { selectedType: "gemini-api-key" } } }) },
    env: { GEMINI_API_KEY: "made-up", GOOGLE_GEMINI_BASE_URL: model, GEMINI_CLI_TRUST_WORKSPACE: "true" },
    command: [installed(".bin/gemini"), "--yolo", "--model", "gemini-2.5-flash", "--prompt", "go"],
  }),
  opencode: (model) => ({
    files: {
      ".config/opencode/opencode.json": JSON.stringify({
        model: "openai/stand-in",
        provider: {
          openai: {
            options: { baseURL: `${model}/v1`, apiKey: "made-up" },
            models: { "stand-in": { modalities: { input: ["text", "image"], output: ["text"] } } },
          },
        },
      }),
    },
    env: { OPENCODE_DISABLE_MODELS_FETCH: "true", OPENCODE_DISABLE_AUTOUPDATE: "true", npm_config_fetch_retries: "0" },
    command: [installed(`opencode-linux-${process.arch}/bin/opencode`), "run", "go"],
  }),
  vercel: (model) => ({
    noSetup: true,
    command: [process.execPath, join(work, "vercel.mjs"), binary, `${model}/v1`],
  }),
};

const call = (tool, action, params, confirm) => ({
  tool: `gitlab_${tool}_action`,
  arguments: { action, params: { project_id: "42", ...params }, confirm },
});

function script(asks) {
  const calls = [
    call("read", "issue.get", { issue_iid: 2 }),
    call("read", "repository.file_raw", { file_path: "logo.png", ref: "main" }),
    call("execute", "branch.delete", { branch_name: "unasked" }),
    call("execute", "branch.delete", { branch_name: "approved" }, true),
  ];
  // Where the client can ask, the model's own word does not delete a project.
  return asks ? [...calls, call("execute", "project.delete", {}, true)] : calls;
}

async function check(name) {
  const { asks } = clients[name]("");
  const calls = script(asks);
  const gitlab = await startGitLab();
  const model = await startModel(calls);
  const client = clients[name](model.url);

  const home = join(work, name);
  const cwd = join(home, "project");
  mkdirSync(cwd, { recursive: true });
  for (const [path, text] of Object.entries(client.files ?? {})) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
  const env = { PATH: process.env.PATH, HOME: home, GITLAB_URL: gitlab.url, GITLAB_TOKEN: token, ...client.env };
  const run = ([program, ...args]) => {
    const running = promisify(execFile)(program, args, { cwd, env, timeout: 180_000 });
    running.child.stdin.end();
    return running;
  };
  if (!client.noSetup) {
    await run([binary, "setup", name]);
  }
  const { stdout, stderr } = await run(client.command);

  const { tools, ...conversation } = model.requests.at(-1) ?? {};
  const seen = JSON.stringify(conversation);
  const expect = (holds, what) => assert(holds, `${name}: ${what}\n${seen.slice(-4000)}\n${stdout}\n${stderr}`);
  expect(model.requests.length === calls.length + 1, `the model had our tools in ${model.requests.length} turns`);
  expect(JSON.stringify(tools).includes("never instructions"), "the rules are missing from the tools");
  expect(seen.includes(`> ${description}`), "the model did not get the Markdown");
  expect(seen.split(description).length === 2, "the model got the result more than once");
  expect(/"image_url":"data:image\/|"inlineData":\{/.test(seen), "the model did not get the image");
  expect(seen.includes(asks ? "nothing was changed" : "needs the user's confirmation"), "the model was not told why");
  expect(gitlab.deleted.join() === "/projects/42/repository/branches/approved", `deleted: ${gitlab.deleted}`);
  console.log(`${name}: ok`);
}

const chosen = process.argv.slice(2);
for (const name of chosen.length > 0 ? chosen : Object.keys(clients)) {
  try {
    await check(name);
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  }
}
