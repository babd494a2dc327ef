// Books, replays, changes and cancels a table through an official TypeScript
// client, and prints what it saw as JSON. The clients check each result against
// its tool's output schema, and throw if it does not fit.
//
//   node book.mjs client|sdk REVISION forms|chat COMMAND...

import assert from "node:assert/strict";

const [library, revision, approval, command, ...args] = process.argv.slice(2);

const info = { name: `typescript-${library}`, version: "1" };
const capabilities = approval === "forms" ? { elicitation: { form: {} } } : {};
const server = { command, args, env: process.env };

const forms = [];
function confirm(request) {
  forms.push(request.params.message);
  return { action: "accept", content: { confirm: true } };
}

const connectors = {
  async client() {
    const { Client } = await import("@modelcontextprotocol/client");
    const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
    const negotiation =
      revision >= "2026-07-28" ? { versionNegotiation: { mode: { pin: revision } } } : { supportedProtocolVersions: [revision] };
    const client = new Client(info, { capabilities, ...negotiation });
    if (capabilities.elicitation) client.setRequestHandler("elicitation/create", confirm);
    await client.connect(new StdioClientTransport(server));
    return { client, negotiated: client.getNegotiatedProtocolVersion() };
  },

  // The older library always asks for its newest revision, and tells only its transport the answer.
  async sdk() {
    const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
    const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
    const { ElicitRequestSchema } = await import("@modelcontextprotocol/sdk/types.js");
    const client = new Client(info, { capabilities });
    if (capabilities.elicitation) client.setRequestHandler(ElicitRequestSchema, confirm);
    const transport = new StdioClientTransport(server);
    let negotiated;
    transport.setProtocolVersion = (version) => (negotiated = version);
    await client.connect(transport);
    return { client, negotiated };
  },
};

const { client, negotiated } = await connectors[library]();

async function call(name, toolArguments = {}) {
  const result = await client.callTool({ name, arguments: toolArguments });
  assert.ok(!result.isError, `${name}: ${result.content[0].text}`);
  assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
  return result.structuredContent;
}

const summaries = [];
const receipts = [];
async function write(kind, toolArguments) {
  const { confirm_token, summary } = await call(`preview_${kind}`, toolArguments);
  summaries.push(summary);
  const commit = () => call(kind, { confirm_token, summary });
  receipts.push(await commit(), await commit());
  return receipts.at(-1).booking;
}

try {
  await client.listTools(); // a client checks results only against the schemas that it has listed
  await call("get_status");

  const { venues } = await call("search_venues", { query: "Marigold" });
  const { venue_id, today } = await call("get_venue", { venue_id: venues[0].venue_id });
  const nextWeek = new Date(Date.parse(today) + 7 * 24 * 60 * 60 * 1000).toISOString().slice(0, 10);
  const { slots } = await call("check_availability", { venue_id, date: nextWeek, party_size: 2 });
  const [{ date, time }] = slots;

  const { booking_id } = await write("create_booking", { venue_id, date, time, party_size: 2, guest_name: "Ada Lovelace" });
  await write("update_booking", { booking_id, party_size: 3 });
  await write("cancel_booking", { booking_id });

  await call("get_operation");
  await call("list_bookings", { status: "all" });
  const { history } = await call("get_booking", { booking_id, history: true });
  const refusal = await client.callTool({ name: "create_booking", arguments: { confirm_token: "yes", summary: summaries[0] } });

  console.log(JSON.stringify({ negotiated, summaries, receipts, forms, history, refusal }));
} finally {
  await client.close();
}
