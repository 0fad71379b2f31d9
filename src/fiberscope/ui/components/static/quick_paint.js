// Bokeh asks the browser for the font size, and for a CSS override of every colour, each time that
// it paints or measures a label. In the app the answers are fixed, and asking is half of painting.
try {
  Bokeh.require("core/visuals/visual").VisualProperties.prototype._get_css_value = () => ""
  const plots = Bokeh.require("models/plots/plot_canvas").PlotView.prototype
  const measure = Object.getOwnPropertyDescriptor(plots, "base_font_size").get
  let size = null
  Object.defineProperty(plots, "base_font_size", {get() { return size ??= measure.call(this) }})
  addEventListener("resize", () => { size = null })
} catch {
  // A Bokeh that is laid out otherwise is only slower.
}
