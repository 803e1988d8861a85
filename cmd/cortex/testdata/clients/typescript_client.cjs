// Lists the tools, saves and searches with the official TypeScript MCP client.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

(async () => {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.argv[2], args: ["mcp"], env: process.env }));
  console.log(...(await client.listTools()).tools.map((tool) => tool.name));
  await client.callTool({ name: "memory_ingest", arguments: { text: "The spare key is with Noor" } });
  const found = await client.callTool({ name: "memory_search", arguments: { query: "spare key" } });
  console.log(found.structuredContent.results[0].text);
  await client.close();
})();
