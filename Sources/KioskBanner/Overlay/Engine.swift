/// A Stage with a painter and a config: all that the daemon, `replay`, `render` and an embedded overlay share.
package final class Engine {
  /// A banner on its way to the Stage.
  package struct Submission {
    package var banner: Banner
    var picture: Picture?
    var warnings: [String] = []
    var isSkipped: Bool = false
    /// Whether a rule gave the icon, which is then the config's and may be any file.
    var isIconTrusted: Bool = false
  }

  package var stage: Stage
  package private(set) var theme: Theme
  private var painter: Painter
  private let isConfined: Bool

  /// With `isConfined`, a banner's icon must be beneath `icon-dirs`.
  package init(_ theme: Theme, now: Time, isConfined: Bool = false) {
    (self.theme, self.isConfined) = (theme, isConfined)
    painter = Painter(fonts: theme.fonts, stylePictures: theme.pictures)
    stage = Stage(settings: theme.config.settings, now: now, measure: painter.face)
  }

  package func use(_ theme: Theme) {
    self.theme = theme
    painter = Painter(fonts: theme.fonts, stylePictures: theme.pictures)
    stage.configure(theme.config.settings, measure: painter.face)
  }

  func trim() { painter.trim() }

  /// Applies the rules.
  package func submit(_ banner: Banner) throws -> Submission {
    guard let ruled = try theme.config.rules.applied(to: banner) else {
      return Submission(banner: banner, isSkipped: true)
    }
    var submission = Submission(banner: ruled, isIconTrusted: ruled.icon != banner.icon)
    let settings = stage.settings
    if let name = ruled.style?.name, settings.styles[name] == nil {
      let names = settings.styles.keys.sorted()
      submission.warnings.append(
        "style: \(Problem(word: name, choices: names)); showing it as \(settings.styleName(for: ruled))")
    }
    if !ruled.actions.isEmpty, settings.style(for: ruled).touch == .through {
      submission.warnings.append(
        "actions: touches go through this banner, so its buttons cannot be pressed; set touch to dismiss or locked")
    }
    return submission
  }

  /// What must be done before a banner shows and is too slow for the loop: decoding its image and finding its fonts.
  package func preparation(for submission: Submission) -> (() -> Submission)? {
    guard !submission.isSkipped else { return nil }
    let banner = submission.banner
    let style = stage.settings.style(for: banner)
    let image = banner.icon.flatMap { IconLoader.isImage($0) ? $0 : nil }
    let texts =
      [(banner.title, style.titleWeight == .bold), (banner.body, false)] + banner.actions.map { ($0.label, true) }
    let unready = texts.map { (text: $0, font: Font.Request(family: style.font, isBold: $1)) }
      .filter { !$0.text.isEmpty && !painter.typesetter.isReady(for: $0.text, in: $0.font) }
    guard image != nil || !unready.isEmpty else { return nil }
    let fonts = theme.fonts
    let screen = stage.screen ?? Screen(size: Size(width: 1920, height: 1080))
    let side = (screen.pixels(style.iconSize) * 9 / 5).clamped(to: 128...Limits.imageSide)
    let loader = IconLoader(
      directories: theme.config.iconDirectories, isConfined: isConfined && !submission.isIconTrusted)
    return {
      var result = submission
      for (text, font) in unready { Typesetter(catalog: fonts).findFonts(for: text, in: font) }
      guard let image else { return result }
      do {
        result.picture = try loader.load(image, longestSide: side)
        if IconLoader.isData(image) { result.banner.icon = "data:" }
      } catch {
        result.dropImage("\(error)")
      }
      return result
    }
  }

  /// Puts a prepared banner on the Stage, and gives the body of the reply. A skipped one has no arrival.
  package func show(_ prepared: Submission, warnings: inout [String]) throws -> (reply: JSON, arrival: Stage.Arrival?) {
    guard !prepared.isSkipped else {
      return (.compact(["id": prepared.banner.id ?? stage.assignID(), "skipped": true]), nil)
    }
    var submission = prepared
    if let picture = submission.picture, !stage.makeRoom(forPicture: picture.byteCount, replacing: submission.banner.id)
    {
      submission.dropImage("icon: live banners hold \(Limits.keptImageBytes >> 20) MiB of images already")
    }
    warnings += submission.warnings
    let arrival = try stage.show(submission.banner, picture: submission.picture)
    return (.compact(["id": arrival.id]), arrival)
  }

  /// Performs a command at once, slow parts included, and gives the body of its reply. `epoch` is the Unix time at
  /// which the Stage's clock read zero.
  @discardableResult
  package func perform(_ command: Command, epoch: Time = .zero, warnings: inout [String]) throws -> JSON {
    switch command {
    case .show(let banner, _):
      let submission = try submit(banner)
      return try show(preparation(for: submission)?() ?? submission, warnings: &warnings).reply
    case .dismiss(let id): stage.dismiss(id: id)
    case .dismissAll: stage.dismissAll()
    case .list: return .compact(["banners": stage.listing])
    case .history: return .compact(["history": stage.historyListing(epoch: epoch)])
    case .status: return stage.summary
    case .pause, .resume: stage.setPaused(command == .pause)
    case .center(let operation): try stage.perform(operation)
    case .bar(let operation, let page): try stage.perform(operation, page: page)
    case .screenshot: return try Self.screenshotReply(screenshot())
    case .watch, .reload: break
    case .wait, .snapshot, .touch:
      throw Problem("wait, snapshot and touch are only for scripts given to kiosk-notify replay")
    }
    return .object([])
  }

  /// What shows now, on a transparent screen.
  package func screenshot() throws -> Picture {
    guard stage.screen != nil else {
      throw Problem("there is no display to take a screenshot of; see kiosk-notify status")
    }
    var scene = Scene()
    stage.compose(&scene, at: stage.now)
    return Frame.picture(of: scene)
  }

  static func screenshotReply(_ picture: Picture) throws -> JSON {
    .compact(["width": picture.size.width, "height": picture.size.height, "png": Base64.encode(try picture.png())])
  }

  /// One banner at rest on a transparent screen.
  package static func render(_ banner: Banner, size: Size, theme: Theme, warnings: inout [String]) throws -> Picture {
    let engine = Engine(theme, now: .zero)
    engine.stage.setScreen(size)
    var submission = try engine.submit(banner)
    if submission.isSkipped { warnings.append("a rule in the config skips this banner") }
    submission.banner.timeout = .never
    _ = try engine.show(engine.preparation(for: submission)?() ?? submission, warnings: &warnings)
    engine.stage.advance(to: engine.stage.motionEnd)
    return try engine.screenshot()
  }
}

extension Engine.Submission {
  fileprivate mutating func dropImage(_ reason: String) {
    (picture, banner.icon) = (nil, nil)
    warnings.append(reason)
  }
}
