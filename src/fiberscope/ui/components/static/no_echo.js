// Panel's notebook connection sends each of Python's changes back to Python. One that arrives late
// undoes what came after it: with nine cells typed, the starting table was lost. Bokeh marks such
// changes, and its own server connection skips them. There is no public way to do the same here.
function stopEchoes(document) {
  for (const manager of document.roots().filter(root => root.type.endsWith("CommManager"))) {
    const relay = manager._document_changed?.bind(manager)
    if (relay) manager._document_changed = (event) => event.sync === false || relay(event)
  }
}
