// Invented data.

/** @import { Server } from "./server.js" */

/** @type {[number, number, string][]} */
const LINES = [
  [40, 250, "Atelier du Ch\\352ne"],
  [340, 250, "Facture n\\260 FA-2026-0042"],
  [340, 232, "Date de facture : 13/01/2026"],
  [40, 170, "Table en ch\\352ne"],
  [470, 170, "760,00"],
  [40, 152, "Banc"],
  [470, 152, "240,00"],
  [340, 100, "Total HT"],
  [461, 100, "1 000,00"],
  [340, 82, "TVA 20 %"],
  [470, 82, "200,00"],
  [340, 64, "Total TTC"],
  [461, 64, "1 200,00 EUR"],
];

function pdf() {
  const content = LINES.map(([x, y, words]) => `BT /F 11 Tf ${x} ${y} Td (${words}) Tj ET`).join("\n");
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    "<</Type/Pages/Count 1/Kids[4 0 R]/MediaBox[0 0 595 298]/Resources<</Font<</F 3 0 R>>>>>>",
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    "<</Type/Page/Parent 2 0 R/Contents 5 0 R>>",
    `<</Length ${content.length}>>\nstream\n${content}\nendstream`,
  ];
  let [file, table] = ["%PDF-1.7\n", ""];
  for (const [rank, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${rank + 1} 0 obj\n${object}\nendobj\n`;
  }
  return `${file}xref\n0 6\n0000000000 65535 f \n${table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n${file.length}\n%%EOF\n`;
}

export const INVOICE = { name: "invoice.pdf", base64: btoa(pdf()) };

export function claims(total = "1200.00") {
  const values = { number: "FA-2026-0042", issue_date: "2026-01-13", total };
  const fields = Object.entries(values).map(([name, value]) => ({ name, value }));
  return { name: "claims.json", text: JSON.stringify({ fields }, null, 2) };
}

/**
 * Something for every view.
 * @param {Server} server
 */
export async function populate(server) {
  /** @param {number} days */
  const ago = (days) => ({ GATE_NOW: new Date(Date.now() - days * 86_400_000).toISOString() });
  server.configure('[gates.heartbeat.loops]\nmailbox = "1h"\nbank-feed = "26h"\n');
  await server.stop();
  await server.start();
  server.run("atom add extract --reversible --by operator", ago(50));
  for (const [days, items] of /** @type {const} */ ([
    [42, 31],
    [35, 44],
    [21, 38],
    [14, 52],
    [7, 61],
    [0, 40],
  ])) {
    server.run(`beat mailbox --atom extract --items ${items} --escalated 2 --cost 1.25 --saving ${items}`, ago(days));
  }
  const session = { session: "january-invoices" };
  await server.check("provenance", { claims: claims(), source: INVOICE }, session);
  await server.check("approval", { artifact: [claims(), INVOICE] }, session);
  await server.shell("git push origin release/2.4");
  await server.ask(
    "mcp:mail/send",
    { subject: "Your order has shipped", body: "Hello,\n\nIt left today." },
    { session: "support" },
  );
  await server.call("grants", {
    scope: "project",
    project: "/srv/shop",
    tool: "shell",
    tier: "T3",
    command: "cargo test",
    expires: "8h",
  });
  await server.call("grants", {
    scope: "global",
    tool: "file_write",
    effect: "deny",
    path: "/etc/**",
    note: "Never the system",
  });
}
