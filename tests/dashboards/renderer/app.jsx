// Draws the dashboard that the address names, as /d/UID with Grafana's parameters.
import "@fontsource/inter/400.css";
import "@fontsource/inter/500.css";
import "uplot/dist/uPlot.min.css";
import {ThemeContext, createTheme} from "@grafana/data";
import {initPluginTranslations} from "@grafana/i18n";
import {LocationServiceProvider, locationService} from "@grafana/runtime";
import * as scenes from "@grafana/scenes";
import {GlobalStyles, LinkButton} from "@grafana/ui";
import {createRoot} from "react-dom/client";
import {BrowserRouter} from "react-router-dom";

import {progress} from "./datasource.js";
import {install} from "./services.js";

const LINE = 38;

function variable({type, name, label, query, datasource, multi, includeAll, allValue, current, sort}) {
  if (type === "datasource") return new scenes.DataSourceVariable({name, label, pluginId: query});
  const chosen = current ? {value: current.value, text: current.text} : {};
  return new scenes.QueryVariable({name, label, query, datasource, isMulti: multi, includeAll, allValue, sort, ...chosen});
}

function panel({type, title, description, options, fieldConfig, datasource, targets, transformations = [], maxDataPoints}) {
  const queries = new scenes.SceneQueryRunner({datasource, queries: targets, maxDataPoints});
  const $data = new scenes.SceneDataTransformer({$data: queries, transformations});
  return new scenes.VizPanel({pluginId: type, title, description, options, fieldConfig, $data});
}

// A panel belongs to the row above it, unless that is collapsed and holds its own.
function rows(board, unfold) {
  const found = [{panels: []}];
  for (const each of board.panels) {
    if (each.type !== "row") found.at(-1).panels.push(each);
    else found.push({...each, collapsed: each.collapsed && !unfold, panels: unfold ? [...each.panels] : []});
  }
  return found.map((row) => ({...row, items: row.panels.map((each) => ({...each.gridPos, viz: panel(each)}))}));
}

function Row({title, collapsed, items}) {
  const top = Math.min(...items.map(({y}) => y));
  return (
    <>
      {title && <h5 style={{margin: 0, lineHeight: `${LINE}px`}}>{collapsed ? "›" : "⌄"} {title}</h5>}
      <div style={{display: "grid", gridTemplateColumns: "repeat(24, minmax(0, 1fr))", gridAutoRows: 30, gap: 8, marginBottom: items.length ? 8 : 0}}>
        {items.map(({x, y, w, h, viz}) => (
          <div key={viz.state.key} data-panel={viz.state.title} style={{position: "relative", gridArea: `${y - top + 1} / ${x + 1} / span ${h} / span ${w}`}}>
            <viz.Component model={viz} />
          </div>
        ))}
      </div>
    </>
  );
}

class Board extends scenes.SceneObjectBase {
  static Component = ({model}) => {
    const {board, sections, controls, $variables} = model.useState();
    $variables.useState();
    for (const each of $variables.state.variables) each.useState();
    const address = ({url, keepTime}) =>
      scenes.sceneGraph.interpolate(model, url + (keepTime ? "&${__url_time_range}" : ""));
    return (
      <div style={{padding: "8px 16px"}}>
        <h4 style={{margin: 0, lineHeight: "40px"}}>{board.title}</h4>
        <nav style={{display: "flex", flexWrap: "wrap", gap: 8, margin: "8px 0 16px"}}>
          <controls.Component model={controls} />
          {board.links.map((link) => <LinkButton key={link.title} variant="secondary" href={address(link)}>{link.title}</LinkButton>)}
        </nav>
        {sections.map((row, index) => <Row key={index} {...row} />)}
      </div>
    );
  };
}

async function main() {
  await initPluginTranslations("renderer", []);
  await install();
  const board = await (await fetch(`/dashboards/${location.pathname.split("/")[2]}.json`)).json();
  const sections = rows(board, location.hash === "#unfold");
  const panels = sections.flatMap(({items}) => items.map(({viz}) => viz));
  const scene = new Board({
    board,
    sections,
    panels,
    controls: new scenes.VariableValueSelectors({}),
    $timeRange: new scenes.SceneTimeRange({...board.time, timeZone: "utc"}),
    $variables: new scenes.SceneVariableSet({variables: board.templating.list.map(variable)}),
  });
  const loaded = (viz) => ["Done", "Error"].includes(viz.state.$data.state.data?.state);
  window.drawing = {errors: progress.errors, done: () => !progress.pending && panels.every(loaded)};
  createRoot(document.getElementById("page")).render(
    <ThemeContext.Provider value={createTheme({colors: {mode: "dark"}})}>
      <GlobalStyles />
      <BrowserRouter>
        <LocationServiceProvider service={locationService}>
          <scenes.UrlSyncContextProvider scene={scene}>
            <scene.Component model={scene} />
          </scenes.UrlSyncContextProvider>
        </LocationServiceProvider>
      </BrowserRouter>
    </ThemeContext.Provider>,
  );
}

main();
