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
    if (group && !groups[group]) {
      const row = make("div", {className: "group", role: "group", ariaLabel: group}, make("span", {}, group))
      groups[group] = [row, make("optgroup", {label: group})]
      nav.append(row)
      picker.append(groups[group][1])
    }
    // A group's pages are numbered, so that each is one click away and all of them fit.
    const [row, options] = groups[group] ?? [nav, picker]
    const number = options.children.length + 1
    const name = group ? `${number}. ${title}` : title
    const link = make("a", {href: `?page=${slug}`, ariaLabel: name}, group ? number : title)
    link.dataset.page = slug
    row.append(link)
    options.append(make("option", {value: slug}, name))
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
  // On a phone the settings would open over the plots, and a lesson has its own beside its text.
  const fitDrawer = () => {
    const [, , group] = model.entries.find(([slug]) => slug === model.page)
    view.parent.model.data.sidebar_open = innerWidth >= 900 && !group
  }
  model.on("page", fitDrawer)
  fitDrawer()
  // Any link with data-page, here or in a page's text, turns the page without a reload.
  document.addEventListener("click", (event) => {
    const link = event.composedPath().find((element) => element.dataset?.page)
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return
    event.preventDefault()
    model.page = link.dataset.page
  })
  return make("div", {}, nav, picker)
}
