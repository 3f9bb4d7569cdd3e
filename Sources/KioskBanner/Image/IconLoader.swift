import CLinux
import Glibc

/// Finds and decodes what an `icon` names.
package struct IconLoader: Sendable {
  package let directories: [String]
  /// Whether files outside `directories` are out of bounds, as they are for anything that a message names.
  package let isConfined: Bool

  package init(directories: [String], isConfined: Bool) {
    (self.directories, self.isConfined) = (directories, isConfined)
  }

  /// Whether `icon` is something to load, rather than a built-in name.
  package static func isImage(_ icon: String) -> Bool {
    BuiltInIcon(named: icon) == nil && (icon.utf8.count > 8 || icon.keyword != "none")
  }

  package static func isData(_ icon: String) -> Bool { icon.utf8.starts(with: "data:".utf8) }

  /// How the `data:` URI of a symbolic icon starts. Such an icon is only a shape, which is drawn in the card's colour.
  package static let symbolicData: String = "data:image/png;symbolic"

  package static func isSymbolic(_ icon: String) -> Bool {
    if isData(icon) { return icon.hasPrefix(symbolicData) }
    return [BuiltInIcon.symbolicSuffix, "-symbolic.png", ".symbolic.png"].contains(where: icon.hasSuffix)
  }

  /// The path that `icon` gives, if it is a path or a `file:` URI and not a name.
  package static func path(in icon: String) -> String? {
    if isData(icon) { return nil }
    guard icon.hasPrefix("file://") else { return icon.contains("/") ? icon : nil }
    var bytes: [UInt8] = []
    var rest = Array(icon.utf8.dropFirst(7).drop { $0 != 0x2F })[...]
    while let byte = rest.popFirst() {
      let escaped = byte == 0x25 ? UInt8(String(decoding: rest.prefix(2), as: UTF8.self), radix: 16) : nil
      bytes.append(escaped ?? byte)
      if escaped != nil { rest = rest.dropFirst(2) }
    }
    return String(decoding: bytes, as: UTF8.self)
  }

  package func load(_ icon: String, longestSide: Int) throws -> Picture {
    try Problem.about("icon \(Self.isData(icon) ? "data" : icon.quoted)") {
      guard Self.isData(icon) else {
        return try ImageDecoder.decode(open(locate(icon, side: longestSide)), longestSide: longestSide)
      }
      guard let (kind, data) = icon.parted(at: ","), kind.lowercased().hasSuffix(";base64") else {
        throw Problem("it must start like data:image/png;base64,")
      }
      return try ImageDecoder.decode(Base64.decode(data.utf8), longestSide: longestSide)
    }
  }

  /// Whether `icon` is built in, or names a file that is there.
  package func canFind(_ icon: String) -> Bool {
    !Self.isImage(icon) || Self.isData(icon) || (try? locate(icon, side: 0)).flatMap(Files.status) != nil
  }

  private func locate(_ icon: String, side: Int) throws -> String {
    let path = Self.path(in: icon) ?? icon
    if path.hasPrefix("/") || (!isConfined && Files.status(path) != nil) { return path }
    let direct = directories.flatMap { directory in ["", ".png", ".jpg"].map { "\(directory)/\(path)\($0)" } }
    if !path.split(separator: "/").contains(".."),
      let found = direct.first(where: { Files.status($0)?.kind == S_IFREG })
    {
      return found
    }
    if path.contains("/") { return isConfined ? path.resolved(from: directories.first ?? "/") : path }
    let isName = path.utf8.count < 128 && path.allSatisfy { $0.isLetter || $0.isNumber || "._+-".contains($0) }
    // Themes are laid out as THEME/SIZE/KIND or THEME/KIND/SIZE, and a directory may itself be a theme.
    let files = Self.isSymbolic(path) ? ["\(path).symbolic.png", "\(path).png"] : ["\(path).png"]
    let patterns = directories.flatMap { directory in
      files.flatMap { ["\(directory)/*/*/*/\($0)", "\(directory)/*/*/\($0)"] }
    }
    let themed = isName ? patterns.flatMap(Files.matching) : []
    func misfit(_ path: String) -> Int {
      let size =
        path.split(separator: "/").dropLast().suffix(2).compactMap { Int($0.prefix(5).prefix(while: \.isNumber)) }.first
        ?? 0
      return size >= side ? size - side : 100_000 - size
    }
    guard let best = themed.min(by: { misfit($0) < misfit($1) }) else {
      throw Problem(
        "no built-in icon, file or PNG in an icon theme has that name\(path.suggestion(among: BuiltInIcon.words))")
    }
    return best
  }

  /// Takes hold of the path without opening it, checks what it really is, and only then opens that very file.
  /// So a link, a `..` or a swap in between cannot lead outside, and a FIFO or a device is never opened.
  private func open(_ path: String) throws -> Descriptor {
    let outside = Problem(
      "it is not a file beneath icon-dirs (\(directories.joined(separator: ", "))); put it there, or use kiosk-notify send -i"
    )
    let handle: Descriptor
    do { handle = try Descriptor(path: path, flags: KN_O_PATH) } catch let error as SystemError {
      throw isConfined ? outside : Problem(String(cString: strerror(error.code)))
    }
    let alias = "/proc/self/fd/\(handle.raw)"
    if isConfined {
      let real = Files.link(alias) ?? ""
      let roots = directories.compactMap(Files.realPath)
      guard roots.contains(where: { real.utf8.starts(with: ($0 == "/" ? $0 : $0 + "/").utf8) }) else { throw outside }
    }
    guard handle.status.kind == S_IFREG else { throw Problem("it is not a regular file") }
    return try withExtendedLifetime(handle) {
      try Descriptor(Glibc.open(alias, O_RDONLY | O_CLOEXEC | O_NONBLOCK), "opening it")
    }
  }
}
