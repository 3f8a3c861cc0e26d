// The contract (docs/contract.md): one JSON request a line on stdin, one reply a line on stdout, data in Arrow files.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { tableFromArrays, tableFromIPC, tableToIPC } from "apache-arrow";
import * as dlda from "./dlda.js";

let inputDir, outputDir, model;

const readColumn = (file, name) => tableFromIPC(readFileSync(join(inputDir, file))).getChild(name);
const writeTable = (file, columns) => writeFileSync(join(outputDir, file), tableToIPC(tableFromArrays(columns), "file"));

// The selected rows of a features file, in file order, and their values.
function readFeatures({ file, index, count }) {
  const values = readColumn(file, "values");
  const rows = index ? [...readColumn(index, "index").toArray().slice(0, count).sort()] : [...Array(values.length).keys()];
  return { rows, features: rows.map((row) => values.get(row).toArray()) };
}

const readOutcome = ({ file, classes }) => [readColumn(file, "class").toArray(), classes.length];

const handlers = {
  hello(request) {
    [inputDir, outputDir] = [request.input_dir, request.output_dir];
    return { contract: 1, versions: { node: process.versions.node } };
  },

  train(request) {
    model = dlda.train(readFeatures(request.features).features, ...readOutcome(request.outcome));
    if (request.save_to) {
      mkdirSync(join(outputDir, request.save_to));
      writeFileSync(join(outputDir, request.save_to, "model.json"), JSON.stringify(model));
    }
  },

  predict(request) {
    if (request.model) model = JSON.parse(readFileSync(join(inputDir, request.model, "model.json")));
    const samples = dlda.predict(model, readFeatures(request.features).features);
    const columns = { predicted: Int32Array.from(samples, (sample) => sample.indexOf(Math.max(...sample))) };
    request.classes.forEach((name, code) => (columns[name] = Float64Array.from(samples, (sample) => sample[code])));
    writeTable(request.output, columns);
  },

  rank(request) {
    const { rows, features } = readFeatures(request.features);
    const ranking = dlda.rank(features, ...readOutcome(request.outcome));
    writeTable(request.output, {
      index: Int32Array.from(ranking, ({ place }) => rows[place]),
      score: Float64Array.from(ranking, ({ score }) => score),
    });
  },
};

function answer(line) {
  try {
    const request = JSON.parse(line);
    return { status: "ok", ...handlers[request.type](request) };
  } catch (error) {
    console.error(error);
    return { status: error.code === "ENOSPC" ? "disk_full" : "error", message: String(error) };
  }
}

// The loop, and so the process, ends with the input.
for await (const line of createInterface({ input: process.stdin })) {
  const before = process.cpuUsage();
  const reply = answer(line);
  const { user, system } = process.cpuUsage(before);
  const usage = { cpu_seconds: (user + system) / 1e6, peak_memory_bytes: process.resourceUsage().maxRSS * 1024 };
  console.log(JSON.stringify({ ...reply, ...usage }));
}
