// The official TypeScript client, given only a server's URL. It takes one
// request a line on standard input and answers each with a line of JSON, so that
// a test can act in a browser between its steps.
//
//   node oauth.mjs MCP_URL REVISION REDIRECT_URL

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";

import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";

const [url, revision, redirectUrl] = process.argv.slice(2);

const state = randomUUID();
const saved = {};
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: "TypeScript client", redirect_uris: [redirectUrl], grant_types: ["authorization_code", "refresh_token"] },
  state: () => state,
  clientInformation: () => saved.client,
  saveClientInformation: (client) => void (saved.client = client),
  tokens: () => saved.tokens,
  saveTokens: (tokens) => void (saved.tokens = tokens),
  codeVerifier: () => saved.verifier,
  saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
  discoveryState: () => saved.discovery,
  saveDiscoveryState: (discovery) => void (saved.discovery = discovery),
  invalidateCredentials: (which) => void delete saved[which],
  redirectToAuthorization: (address) => void (saved.authorize = address),
};

// What the token endpoint was asked, and how it answered.
const exchanges = [];
async function watchedFetch(address, init) {
  const response = await fetch(address, init);
  if (init?.body instanceof URLSearchParams) {
    const { error } = await response.clone().json();
    exchanges.push(`${init.body.get("grant_type")} ${error ?? "ok"}`);
  }
  return response;
}

const negotiation = revision >= "2026-07-28" ? { versionNegotiation: { mode: { pin: revision } } } : { supportedProtocolVersions: [revision] };
let client, transport;

const steps = {
  async connect() {
    await client?.close();
    client = new Client({ name: "typescript-client", version: "1" }, negotiation);
    transport = new StreamableHTTPClientTransport(new URL(url), { authProvider, fetch: watchedFetch });
    await client.connect(transport);
    return { revision: client.getNegotiatedProtocolVersion(), ...(await client.listTools()) };
  },

  async finish({ query }) {
    const params = new URLSearchParams(query);
    assert.equal(params.get("state"), state);
    await transport.finishAuth(params); // which checks iss
    return { scope: saved.tokens.scope };
  },

  async call({ name, args }) {
    const result = await client.callTool({ name, arguments: args });
    assert.ok(!result.isError, `${name}: ${result.content[0].text}`);
    return result.structuredContent;
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  const answer = await steps[request.step](request).catch((error) => {
    if (!(error instanceof UnauthorizedError)) throw error;
    return { authorize: saved.authorize };
  });
  console.log(JSON.stringify({ ...answer, exchanges: exchanges.splice(0).join(", ") }));
}
await client?.close();
