// Rows as a CSV file, written as stgcn/text.py writes one, and handed to the browser to download.
"use strict";

const COLUMNS = ["video", "person", "start", "end", "label"];
const COLUMNS_IF_USED = ["x", "y", "split", "subject"];
const FORMULA = /^(?:[\p{White_Space}\x1c-\x1f]*[=+@-]|[\t\r])/u;
const BYTE_ORDER_MARK = "\ufeff";
const DOWNLOAD_MILLISECONDS = 600_000; // for which the file stays on offer, while the browser asks where to put it

function csvCell(value) {
  if (typeof value !== "string") return String(value ?? "");
  const text = FORMULA.test(value) ? `'${value}` : value; // or a spreadsheet would run it
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function csvText(rows) {
  const isUsed = (column) => rows.some((row) => (row[column] ?? "") !== "");
  const columns = [...COLUMNS, ...COLUMNS_IF_USED.filter(isUsed)];
  const lines = [columns, ...rows.map((row) => columns.map((column) => row[column]))];
  const text = lines.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("");
  const isAscii = !/[^\x00-\x7f]/.test(text);
  return isAscii ? text : BYTE_ORDER_MARK + text; // Excel needs the mark
}

function downloadTable(name, rows) {
  const link = element("a", "");
  link.href = URL.createObjectURL(new Blob([csvText(rows)], { type: "text/csv" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_MILLISECONDS);
}
