// What Grafana's Prometheus data source does to a query and its answer. That one is AGPL.
import {LoadingState, createDataFrame} from "@grafana/data";
import {getTemplateSrv} from "@grafana/runtime";

export const settings = {uid: "prometheus", name: "Prometheus", type: "prometheus", meta: {id: "prometheus"}};
export const progress = {pending: 0, errors: []};

function escaped(value, variable) {
  if (!variable.multi && !variable.includeAll) return value;
  const names = [value].flat().map((name) =>
    name.replaceAll("\\", "\\\\\\\\").replace(/[$^*{}[\]+?.()|]/g, "\\\\$&"));
  return names.length === 1 ? names[0] : `(${names.join("|")})`;
}

async function ask(path, parameters, method = "POST") {
  progress.pending++;
  try {
    const form = new URLSearchParams(parameters);
    const reply = await (method === "POST"
      ? fetch(`/api/v1/${path}`, {method, body: form})
      : fetch(`/api/v1/${path}?${form}`));
    const answer = await reply.json();
    if (answer.status !== "success") throw new Error(`${answer.error}: ${form.get("query")}`);
    return answer.data;
  } catch (error) {
    progress.errors.push(error.message);
    throw error;
  } finally {
    progress.pending--;
  }
}

function table(target, result, alone) {
  const labels = [...new Set(result.flatMap((series) => Object.keys(series.metric)))].sort();
  const column = (name, type, value) => ({name, type, values: result.map(value)});
  return [[
    column("Time", "time", (series) => series.value[0] * 1000),
    ...labels.map((label) => column(label, "string", (series) => series.metric[label] ?? "")),
    column(alone ? "Value" : `Value #${target.refId}`, "number", (series) => Number(series.value[1])),
  ]];
}

function lines(target, result, step) {
  return result.map(({metric, value, values = [value]}) => [
    {name: "Time", type: "time", config: {interval: step * 1000}, values: values.map(([at]) => at * 1000)},
    {
      name: "Value",
      type: "number",
      labels: metric,
      config: {displayNameFromDS: target.legendFormat?.replace(/{{(\w+)}}/g, (_, label) => metric[label] ?? "")},
      values: values.map(([, number]) => Number(number)),
    },
  ]);
}

async function frames(target, request) {
  const [from, to] = [request.range.from.unix(), request.range.to.unix()];
  const least = parseInt(target.interval ?? "15s");
  const step = Math.max(least, Math.ceil(request.intervalMs / 1000));
  const query = getTemplateSrv()
    .replace(target.expr, request.scopedVars, escaped)
    .replaceAll("$__range", `${to - from}s`)
    .replaceAll("$__rate_interval", `${Math.max(step + least, 4 * least)}s`);
  const {result} = await (target.instant
    ? ask("query", {query, time: to})
    : ask("query_range", {query, start: from - (from % step), end: to - (to % step), step}));
  let fields = [[]];
  if (result.length) {
    fields = target.format === "table" ? table(target, result, request.targets.length === 1) : lines(target, result, step);
  }
  return fields.map((each) => createDataFrame({refId: target.refId, fields: each}));
}

export const datasource = {
  ...settings,
  getRef: () => ({uid: settings.uid, type: settings.type}),

  async query(request) {
    const series = await Promise.all(request.targets.map((target) => frames(target, request)));
    return {state: LoadingState.Done, series: series.flat(), request, timeRange: request.range};
  },

  async metricFindQuery(text, {scopedVars, range}) {
    const [, selector, label] = text.match(/^label_values\((.+), (\w+)\)$/);
    const match = getTemplateSrv().replace(selector, scopedVars, escaped);
    const span = {start: range.from.unix(), end: range.to.unix()};
    return (await ask(`label/${label}/values`, {"match[]": match, ...span}, "GET")).map((text) => ({text}));
  },
};
