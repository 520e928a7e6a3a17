// What Grafana's server page gives its libraries before a dashboard loads.
import * as data from "@grafana/data";
import * as runtime from "@grafana/runtime";
import {sceneGraph, sceneUtils} from "@grafana/scenes";
import {catchError, from, of} from "rxjs";

import {datasource, settings} from "./datasource.js";

const STANDARD_OPTIONS = ["unit", "min", "max", "decimals", "displayName", "color", "noValue", "links", "mappings", "thresholds"];

export async function install() {
  data.standardFieldConfigEditorRegistry.setInit(() =>
    STANDARD_OPTIONS.map((id) => ({
      id,
      path: id,
      name: id,
      process: data.identityOverrideProcessor,
      shouldApply: (field) => field.type !== "time",
    })));
  data.standardTransformersRegistry.setInit(() =>
    ["mergeTransformer", "organizeFieldsTransformer"].map((name) => {
      const transformer = data.standardTransformers[name];
      return {id: transformer.id, name, transformation: async () => transformer};
    }));
  data.locationUtil.initialize({config: {appSubUrl: ""}, getTimeRangeForUrl: () => ({}), getVariablesUrlParams: () => ({})});

  runtime.setAppEvents(new data.EventBusSrv());
  runtime.setEchoSrv({addEvent() {}, onInteraction: () => () => {}});
  runtime.setPluginImportUtils({getPanelPluginFromCache() {}});
  runtime.setTemplateSrv({
    getVariables: () => [],
    replace: (text, scoped, format) => sceneGraph.interpolate(scoped.__sceneObject.value.valueOf(), text, scoped, format),
  });
  runtime.setDataSourceSrv({get: async () => datasource, getList: () => [settings], getInstanceSettings: () => settings});
  runtime.setRunRequest((source, request) =>
    from(source.query(request)).pipe(
      catchError((error) => of({state: data.LoadingState.Error, series: [], errors: [error], timeRange: request.range}))));

  const {plugins} = await import("./panels.jsx");
  for (const [pluginId, plugin] of Object.entries(plugins)) sceneUtils.registerRuntimePanelPlugin({pluginId, plugin});
}
