import KioskBanner

/// The arguments of a `Notify` call, as a banner.
struct Notification {
  static let signature: String = "susssasa{sv}i"

  private(set) var banner: Banner
  let replaces: UInt32
  /// Whether a tap on the body is the action `default`.
  let hasDefault: Bool
  private(set) var warnings: [String] = []

  init(_ values: [BusValue]) {
    let words = values[5].items.compactMap(\.text)
    let actions = stride(from: 0, to: words.count - 1, by: 2).map { Action(key: words[$0], label: words[$0 + 1]) }
    (replaces, hasDefault) = (UInt32(clamping: values[1].number ?? 0), actions.contains { $0.key == "default" })
    banner = Banner(title: values[3].text ?? "", body: values[4].text ?? "")
    // Chromium adds `settings` to every notification, and it would open the browser's own on a kiosk.
    banner.actions = actions.filter {
      $0.key != "default" && $0.key != "settings" && $0.key.utf8.count <= Limits.nameBytes
    }
    .map { Action(key: $0.key, label: $0.label.drawable.trimmed.isEmpty ? $0.key : $0.label) }.filter {
      !$0.label.drawable.trimmed.isEmpty
    }
    (banner.app, banner.icon) = (values[0].text, values[2].text.flatMap { $0.isEmpty ? nil : $0 })
    let timeout = values[7].number ?? -1
    banner.timeout = timeout < 0 ? nil : timeout == 0 ? .never : .after(.milliseconds(timeout))
    var image: [BusValue]?
    for entry in values[6].items.map(\.items) where entry.count == 2 {
      let name = entry[0].text?.keyword ?? ""
      if name == "image-data" || (name == "icon-data" && image == nil && banner.icon == nil) { image = entry[1].items }
      guard let value = entry[1].text, !value.isEmpty else { continue }
      do { try banner.apply(hint: name, value: value) } catch { warnings.append("\(error)") }
    }
    do { banner.icon = try image.map { try Self.picture($0).dataURI() } ?? banner.icon } catch {
      warnings.append("image-data: \(error)")
    }
    if (try? banner.requireContent()) == nil { banner.icon = "bell" }
  }

  /// Width, height, stride, whether there is alpha, bits a sample, channels, and RGB or RGBA bytes.
  private static func picture(_ parts: [BusValue]) throws -> Picture {
    let numbers = parts.compactMap(\.number)
    guard numbers.count == 6, case .bytes(let bytes)? = parts.last, numbers[..<3].allSatisfy((1...65536).contains),
      numbers[4] == 8,
      numbers[5] == 3 || numbers[5] == 4, numbers[2] >= numbers[0] * numbers[5],
      bytes.count >= numbers[2] * (numbers[1] - 1) + numbers[0] * numbers[5]
    else { throw Problem("it is not a whole image of 8-bit RGB or RGBA") }
    let picture = Picture(unfilled: Size(width: numbers[0], height: numbers[1]))
    let channels = numbers[5]
    for y in 0..<picture.size.height {
      for x in 0..<picture.size.width {
        let at = y * numbers[2] + x * channels
        let rgb = UInt32(bytes[at]) << 16 | UInt32(bytes[at + 1]) << 8 | UInt32(bytes[at + 2])
        picture[x, y] = Color(rgb: rgb, alpha: channels == 4 ? bytes[at + 3] : 255).pixel
      }
    }
    let isLarge = max(numbers[0], numbers[1]) > Limits.imageSide
    return isLarge
      ? picture.scaled(to: picture.size.fitted(in: Size(width: Limits.imageSide, height: Limits.imageSide))) : picture
  }
}
