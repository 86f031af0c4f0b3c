// sign-in.mjs page|codex|opencode SERVER_URL. The server's GitLab is the mock of internal/hosting's tests.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { startModel } from "./standins.mjs";

assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "run this through .ci/hosting-sign-in");
const [name, root] = process.argv.slice(2);
const { CHROMIUM, CLIENTS, SCREENSHOTS, PATH } = process.env;

// allow is the user: it presses our button and GitLab's, and returns the address at which the browser ends.
async function allow(address, inspect = async () => {}) {
  const browser = await chromium.launch({ executablePath: CHROMIUM });
  try {
    const page = await browser.newPage({ ignoreHTTPSErrors: true, viewport: { width: 760, height: 640 } });
    await page.goto(address);
    if (SCREENSHOTS) {
      await page.screenshot({ path: join(SCREENSHOTS, `consent-${name}.png`), fullPage: true });
    }
    assert.equal(await page.title(), "Allow access to GitLab?", await page.innerText("body"));
    await inspect(page);
    await page.getByRole("button", { name: "Allow" }).click();
    await page.getByRole("button", { name: "Authorize" }).click();
    await page.waitForURL((url) => url.searchParams.has("iss"));
    return new URL(page.url());
  } finally {
    await browser.close();
  }
}

// checkPage signs in over https, where the cookies are strictest, as a client whose name is markup.
async function checkPage() {
  process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0"; // the test's own certificate
  const listener = createServer((_, response) => response.end("signed in")).unref();
  await new Promise((listening) => listener.listen(0, "127.0.0.1", listening));
  const post = async (path, body) => (await fetch(root + path, { method: "POST", body })).json();
  const client_name = `<img src=x onerror="document.title='ran'"></h1>`;
  const redirect_uri = `http://127.0.0.1:${listener.address().port}/callback`;
  const { client_id } = await post("/oauth/register", JSON.stringify({ client_name, redirect_uris: [redirect_uri] }));
  const code_verifier = "v".repeat(43);
  const request = new URLSearchParams({
    response_type: "code",
    client_id,
    redirect_uri,
    code_challenge: createHash("sha256").update(code_verifier).digest("base64url"),
    code_challenge_method: "S256",
  });
  const back = await allow(`${root}/oauth/authorize?${request}`, async (page) => {
    assert.equal(await page.innerText("#client"), client_name);
    assert.equal(await page.locator("img").count(), 0);
    const width = await page.locator("main").evaluate((main) => getComputedStyle(main).maxWidth);
    assert.notEqual(width, "none", "the page's policy blocks its own style");
  });
  const grant = { grant_type: "authorization_code", client_id, code_verifier, code: back.searchParams.get("code") };
  const tokens = await post("/oauth/token", new URLSearchParams(grant));
  assert(tokens.access_token, JSON.stringify(tokens));
}

// Each client is told the server's URL and nothing else about it.
const clients = {
  codex: (model) => ({
    program: join(CLIENTS, ".bin/codex"),
    file: ".codex/config.toml",
    settings: `model = "stand-in"
model_provider = "stand-in"

[model_providers.stand-in]
name = "stand-in"
base_url = "${model}/v1"
wire_api = "responses"
`,
    signIn: ["mcp", "add", "gitlab", "--url", `${root}/mcp`],
    work: ["exec", "--yolo", "--skip-git-repo-check", "go"],
  }),
  opencode: (model) => ({
    program: join(CLIENTS, `opencode-linux-${process.arch}/bin/opencode`),
    file: ".config/opencode/opencode.json",
    settings: JSON.stringify({
      model: "openai/stand-in",
      provider: { openai: { options: { baseURL: `${model}/v1`, apiKey: "made-up" }, models: { "stand-in": {} } } },
      mcp: { gitlab: { type: "remote", url: `${root}/mcp` } },
    }),
    env: { OPENCODE_DISABLE_MODELS_FETCH: "true", OPENCODE_DISABLE_AUTOUPDATE: "true", npm_config_fetch_retries: "0" },
    signIn: ["mcp", "auth", "gitlab"],
    work: ["run", "go"],
  }),
};

// startOpener puts an xdg-open into the folder, and returns a promise of the address that it is asked to open.
async function startOpener(folder) {
  const opened = Promise.withResolvers();
  const listener = createServer((request, response) => {
    opened.resolve(request.headers.address);
    response.end();
  }).unref();
  await new Promise((listening) => listener.listen(0, "127.0.0.1", listening));
  const report = `fetch("http://127.0.0.1:${listener.address().port}", { headers: { address: process.argv[2] } })`;
  writeFileSync(join(folder, "xdg-open"), `#!${process.execPath}\n${report}\n`, { mode: 0o755 });
  return { address: opened.promise };
}

async function checkClient() {
  const params = { project_id: "42", issue_iid: 2 };
  const model = await startModel([{ tool: "gitlab_read_action", arguments: { action: "issue.get", params } }]);
  const client = clients[name](model.url);
  const home = join(import.meta.dirname, name);
  mkdirSync(dirname(join(home, client.file)), { recursive: true });
  writeFileSync(join(home, client.file), client.settings);
  const opener = await startOpener(home);
  const env = { PATH: `${home}:${PATH}`, HOME: home, BROWSER: join(home, "xdg-open"), ...client.env };
  const run = (args) => {
    const running = promisify(execFile)(client.program, args, { cwd: home, env, timeout: 120_000 });
    running.child.stdin.end();
    return running;
  };

  const signingIn = run(client.signIn);
  const address = await Promise.race([opener.address, signingIn]);
  assert.equal(typeof address, "string", `${name} opened no browser: ${JSON.stringify(address)}`);
  await allow(address);
  await signingIn;
  const { stdout, stderr } = await run(client.work);
  const seen = JSON.stringify(model.requests.at(-1)?.input ?? "the model was offered none of our tools");
  assert(seen.includes("Issue of owner1."), `${seen.slice(-2000)}\n${stdout}\n${stderr}`);
}

await (name === "page" ? checkPage() : checkClient());
