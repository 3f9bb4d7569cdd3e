import CFontconfig

/// Finds an installed family by its exact name in fontconfig's caches. Reading fontconfig's rules takes longer than
/// all the rest of a first banner, and a font that is asked for by name needs none of them.
enum FontIndex {
  private static let directory: String = "/usr/share/fonts"
  private static let bareConfig: String = "<fontconfig><cachedir>/var/cache/fontconfig</cachedir></fontconfig>"

  /// The request's first family, upright and of just the usual weight; nil if fontconfig must be asked in full.
  static func file(for request: Font.Request) -> FontFile? {
    guard ["FILE", "PATH", "SYSROOT"].allSatisfy({ String(environment: "FONTCONFIG_" + $0) == nil }),
      let family = request.families.first, let config = FcConfigCreate()
    else { return nil }
    defer { FcConfigDestroy(config) }
    guard FcConfigParseAndLoadFromMemory(config, bareConfig, 0) != 0 else { return nil }
    let weights = request.isBold ? [FC_WEIGHT_DEMIBOLD, FC_WEIGHT_BOLD] : [FC_WEIGHT_REGULAR]
    var directories = [directory]
    var bolder: FontFile?
    var visits = 0
    // Only caches that are up to date load, so nothing is scanned or written.
    while let next = directories.popLast(), visits < 256 {
      visits += 1
      guard let cache = FcDirCacheLoad(next, config, nil) else { continue }
      defer { FcDirCacheUnload(cache) }
      directories += (0..<FcCacheNumSubdir(cache)).compactMap { FcCacheSubdir(cache, $0).map { String(cString: $0) } }
      guard let set = FcCacheCopySet(cache) else { continue }
      defer { FcFontSetDestroy(set) }
      for font in items(set.pointee.fonts, set.pointee.nfont) where text(FC_FAMILY, of: font) == family {
        guard number(FC_SLANT, of: font) == FC_SLANT_ROMAN, number(FC_WIDTH, of: font) == FC_WIDTH_NORMAL,
          let weight = number(FC_WEIGHT, of: font), weights.contains(weight), let file = FontFile(font)
        else { continue }
        if weight == weights[0] { return file }
        bolder = bolder ?? file
      }
    }
    return bolder
  }
}

extension FontFile {
  /// Nil unless it is TrueType or OpenType.
  init?(_ font: OpaquePointer?) {
    guard let path = text(FC_FILE, of: font),
      [".ttf", ".otf", ".ttc", ".otc"].contains(where: path.lowercased().hasSuffix)
    else { return nil }
    self.init(path: path, index: Int(number(FC_INDEX, of: font) ?? 0))
  }
}

/// A property of one of fontconfig's fonts.
func text(_ property: String, of font: OpaquePointer?) -> String? {
  var value: UnsafeMutablePointer<FcChar8>?
  FcPatternGetString(font, property, 0, &value)
  return value.map { String(cString: $0) }
}

private func number(_ property: String, of font: OpaquePointer?) -> Int32? {
  var value: Int32 = 0
  return FcPatternGetInteger(font, property, 0, &value) == FcResultMatch ? value : nil
}
