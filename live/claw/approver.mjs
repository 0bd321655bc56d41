// Stands for the person at OpenClaw's approval dialogue: prints the first question and gives the answer in argv.

import { createRequire } from "node:module";

const [openclaw, url, token, decision] = process.argv.slice(2);
const sdk = await import(createRequire(openclaw).resolve("openclaw/plugin-sdk/gateway-runtime"));
const client = new sdk.GatewayClient({
  url: url.replace("http", "ws"),
  token,
  clientName: "gateway-client",
  mode: "backend",
  deviceIdentity: null,
  caps: ["approvals"],
  scopes: ["operator.admin"],
  onHelloOk: () => console.log("ready"),
  async onEvent({ event, payload }) {
    if (event !== "plugin.approval.requested") return;
    console.log(payload.request.description);
    await client.request("plugin.approval.resolve", { id: payload.id, decision });
    process.exit(0);
  },
});
client.start();
