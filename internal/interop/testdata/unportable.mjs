// A server with one tool, whose one argument has the schema given as JSON.
//
//   node unportable.mjs SCHEMA

import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const inputSchema = { type: "object", properties: { value: JSON.parse(process.argv[2]) } };

const server = new Server({ name: "unportable", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: "unportable", inputSchema }] }));
await server.connect(new StdioServerTransport());
