function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties)
  element.append(...children)
  return element
}

export function render({model, view}) {
  const nav = make("nav", {ariaLabel: "Pages"})
  const picker = make("select", {ariaLabel: "Page", onchange: () => { model.page = picker.value }})
  const groups = {}
  const links = model.entries.map(([slug, title, group]) => {
    const link = make("a", {href: `?page=${slug}`}, title)
    link.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return
      event.preventDefault()
      if (group) link.blur()
      model.page = slug
    }
    if (group && !groups[group]) {
      groups[group] = [make("div", {className: "menu"}), make("optgroup", {label: group})]
      nav.append(make("div", {className: "group"}, make("button", {}, `${group} ▾`), groups[group][0]))
      picker.append(groups[group][1])
    }
    const [menu, options] = groups[group] ?? [nav, picker]
    menu.append(link)
    options.append(make("option", {value: slug}, title))
    return [slug, link]
  })
  const mark = () => {
    picker.value = model.page
    for (const [slug, link] of links) link.ariaCurrent = slug === model.page ? "page" : null
  }
  const address = () => {
    const query = new URLSearchParams(model.query)
    if (view.parent.model.data.dark_theme) query.set("theme", "dark")
    history.replaceState(null, "", `?${query}`)
  }
  model.on("page", mark)
  model.on("query", address)
  view.parent.model.data.properties.dark_theme.change.connect(address)
  mark()
  address()
  // On a phone the settings would open over the plots.
  if (innerWidth < 900) view.parent.model.data.sidebar_open = false
  return make("div", {}, nav, picker)
}
