/// Where fonts come from: the system's, or a list in the config.
protocol FontSource: AnyObject {
  /// The font for `request`; with `scalars`, the best that has them all, in colour if `isEmoji`.
  func find(_ request: Font.Request, covering scalars: [UInt32], isEmoji: Bool) -> FontFile?
  func trim()
}

/// Remembers which file serves each font and each cluster that the font lacks. Any thread may ask. Searching is
/// slow and has a lock of its own, so the loop gets known answers while a worker looks for new ones.
package final class FontCatalog: @unchecked Sendable {
  struct Query: Hashable {
    let request: Font.Request
    var scalars: [UInt32] = []
    var isEmoji: Bool = false
  }

  package static let noFontAdvice: String =
    "no usable font was found, so text cannot show; install one (apt-get install fonts-inter), or set fonts under [banners]"

  private let source: any FontSource
  private let searching: Lock = Lock()
  private let remembering: Lock = Lock()
  private var answers: Cache<Query, FontFile?> = Cache(capacity: 4096)

  /// With `files`, no system font is used.
  package init(files: [String]) { source = files.isEmpty ? SystemFonts() : ListedFonts(paths: files) }

  /// The file that a font comes from; nil if there is no font at all.
  package func file(for request: Font.Request) -> FontFile? { answer(Query(request: request)) }

  func knows(_ query: Query) -> Bool { remembering { answers[query] != nil } }

  func answer(_ query: Query) -> FontFile? {
    if let known = remembering({ answers[query] }) { return known }
    let found = searching {
      // Marks that no font has with this letter must not cost the letter.
      source.find(query.request, covering: query.scalars, isEmoji: query.isEmoji)
        ?? (query.scalars.count > 1
          ? source.find(query.request, covering: [query.scalars[0]], isEmoji: query.isEmoji) : nil)
    }
    return remembering { answers.keep(found, for: query) }
  }

  /// Gives back the memory that searching takes. Answers are kept.
  func trim() { searching { source.trim() } }
}

/// The files of `[banners] fonts`, tried in order.
final class ListedFonts: FontSource {
  private let paths: [String]
  private var faces: [FontFace]?

  init(paths: [String]) { self.paths = paths }

  func find(_ request: Font.Request, covering scalars: [UInt32], isEmoji: Bool) -> FontFile? {
    if faces == nil {
      let freeType = FreeType()
      faces = paths.compactMap { try? FontFace(FontFile(path: $0), freeType: freeType) }
    }
    let able = (faces ?? []).filter { scalars.allSatisfy($0.has) }
    let suited = able.filter { $0.isColor == isEmoji }
    let choices = suited.isEmpty ? able : suited
    let named = request.families.lazy.compactMap { name in choices.first { $0.family.keyword == name.keyword } }.first
    guard let first = named ?? choices.first else { return nil }
    return (choices.first { $0.family == first.family && $0.isBold == request.isBold } ?? first).file
  }

  func trim() { faces = nil }
}
