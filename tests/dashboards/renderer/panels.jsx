// Grafana's own components as panel plugins. The server's wrappers are not in its libraries.
import {PanelPlugin, applyNullInsertThreshold, cacheFieldDisplayNames, getFieldDisplayValues, identityOverrideProcessor} from "@grafana/data";
import {BigValue, TimeSeries, useTheme2} from "@grafana/ui";
import {TableNG} from "@grafana/ui/unstable";

function Nothing({fieldConfig}) {
  const style = {display: "grid", placeItems: "center", height: "100%", fontSize: 18, opacity: 0.65};
  return <div style={style}>{fieldConfig.defaults.noValue ?? "No data"}</div>;
}

const filled = (data) => data.series.filter((frame) => frame.length);

function Stat({data, options, fieldConfig, replaceVariables, width, height}) {
  const theme = useTheme2();
  const [{display, sparkline}] = getFieldDisplayValues({
    data: data.series,
    reduceOptions: options.reduceOptions,
    sparkline: options.graphMode !== "none",
    fieldConfig,
    replaceVariables,
    theme,
  });
  const {colorMode, graphMode, justifyMode, text} = options;
  const line = sparkline && {...sparkline, timeRange: data.timeRange};
  const looks = {colorMode, graphMode, justifyMode, text, theme, width, height};
  return <BigValue {...looks} value={{...display, title: undefined}} sparkline={line} />;
}

function Graph(props) {
  const {data, options, timeRange, width, height} = props;
  const span = {refFieldPseudoMin: timeRange.from.valueOf(), refFieldPseudoMax: timeRange.to.valueOf()};
  const frames = filled(data).map((frame) => applyNullInsertThreshold({frame, ...span}));
  if (!frames.length) return <Nothing {...props} />;
  const links = frames.flatMap(({fields}) => fields[1].getLinks({valueRowIndex: 0}).map(({href}) => ({href, labels: fields[1].labels})));
  return (
    <div data-links={JSON.stringify(links)}>
      <TimeSeries {...{frames, timeRange, width, height, options}} structureRev={data.structureRev} timeZone="utc" legend={options.legend} />
    </div>
  );
}

function Table(props) {
  const {data, options, fieldConfig, width, height} = props;
  const frames = filled(data);
  if (frames.length > 1) throw new Error("the queries did not merge into one table");
  if (!frames.length) return <Nothing {...props} />;
  cacheFieldDisplayNames(frames);
  const {sortBy, cellHeight, enablePagination} = options;
  return <TableNG {...{width, height, sortBy, cellHeight, enablePagination, fieldConfig}} data={frames[0]} enableVirtualization={false} />;
}

// Options that are not registered are dropped, as they are in Grafana.
function plugin(component, defaults) {
  return new PanelPlugin(component).useFieldConfig({
    useCustomConfig(builder) {
      for (const [path, defaultValue] of Object.entries(defaults)) {
        const shouldApply = () => true;
        builder.addCustomEditor({id: path, path, name: path, defaultValue, shouldApply, process: identityOverrideProcessor});
      }
    },
  });
}

const unset = (...paths) => Object.fromEntries(paths.map((path) => [path, undefined]));

export const plugins = {
  stat: plugin(Stat, {}),
  timeseries: plugin(Graph, {
    drawStyle: "line",
    lineWidth: 1,
    showPoints: "auto",
    pointSize: 5,
    ...unset("fillOpacity", "stacking", "axisSoftMax", "lineStyle", "thresholdsStyle"),
  }),
  table: plugin(Table, {align: "auto", ...unset("width", "minWidth", "cellOptions", "filterable", "hideFrom.viz")}),
};
