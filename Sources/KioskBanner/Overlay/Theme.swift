/// A config, with the fonts and images that it names. Making one is slow.
package struct Theme {
  package let config: Config
  let fonts: FontCatalog
  private(set) var pictures: [String: Picture] = [:]
  package private(set) var warnings: [String] = []

  package init(_ config: Config) {
    (self.config, fonts) = (config, FontCatalog(files: config.fonts))
    let loader = IconLoader(directories: config.iconDirectories, isConfined: false)
    for icon in Set(config.settings.styles.values.compactMap(\.icon)).sorted() where IconLoader.isImage(icon) {
      do { pictures[icon] = try loader.load(icon, longestSide: Limits.imageSide) } catch { warnings.append("\(error)") }
    }
    let files = config.settings.style(named: config.settings.style).fontRequests.map(fonts.file)
    if files.contains(nil) { warnings.append(FontCatalog.noFontAdvice) }
  }

  package init(_ reading: Config.Reading) {
    self.init(reading.config)
    warnings = reading.warnings + warnings
  }
}

extension Style {
  var fontRequests: [Font.Request] { [true, false].map { Font.Request(family: font, isBold: $0) } }
}
