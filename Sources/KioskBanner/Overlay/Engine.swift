/// A Stage with a painter and a config: all that the daemon, `replay`, `render` and an embedded overlay share.
package final class Engine {
  package var stage: Stage
  package private(set) var theme: Theme
  private var painter: Painter
  private let isConfined: Bool

  /// With `isConfined`, a banner's icon must be beneath `icon-dirs`.
  package init(_ theme: Theme, now: Time, numbering: Numbering = .script, isConfined: Bool = false) {
    (self.theme, self.isConfined) = (theme, isConfined)
    painter = Painter(fonts: theme.fonts, stylePictures: theme.pictures)
    stage = Stage(settings: theme.config.settings, now: now, numbering: numbering, measure: painter.face)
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
    let style = settings.style(for: ruled)
    if ruled.id == Event.barID {
      submission.warnings.append(
        "id: the bar's presses have this id too; this banner's can be told from them by \"banner\":true")
    }
    if !(ruled.title + ruled.body).isEmpty, style.foreground.alpha == 0 || style.foreground == style.fill {
      submission.warnings.append("foreground: the text cannot be seen, as it is transparent or the card's own colour")
    }
    if !ruled.actions.isEmpty, style.touch == .through {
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
    let image = submission.pendingImage
    let unready = texts(of: banner).filter { !painter.typesetter.isReady(for: $0.text, in: $0.font) }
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
        if IconLoader.isData(image) {
          result.banner.icon = IconLoader.isSymbolic(image) ? IconLoader.symbolicData : "data:"
        }
      } catch {
        result.dropImage(because: "\(error)")
      }
      return result
    }
  }

  private func texts(of banner: Banner) -> [(text: String, font: Font.Request)] {
    let style = stage.settings.style(for: banner)
    let bold = Font.Request(family: style.font, isBold: true)
    let regular = Font.Request(family: style.font, isBold: false)
    let texts = [(banner.title, style.titleWeight == .bold ? bold : regular), (banner.body, regular)]
    return (texts + banner.actions.map { ($0.label, bold) }).filter { !$0.0.isEmpty }
  }

  /// What cannot be drawn of a banner's text, as far as is known with no search.
  private func fontWarnings(for banner: Banner) -> [String] {
    let typesetter = painter.typesetter
    let known = texts(of: banner).lazy.filter { typesetter.isReady(for: $0.text, in: $0.font) }
    let missing = known.compactMap { typesetter.findFonts(for: $0.text, in: $0.font) }.first
    return [theme.fonts.trouble, missing].compactMap { $0 }
  }

  /// Puts a prepared banner on the Stage, and gives the body of the reply. A skipped one has no arrival.
  package func show(_ prepared: Submission, warnings: inout [String]) throws -> (reply: JSON, arrival: Stage.Arrival?) {
    guard !prepared.isSkipped else {
      return (.compact(["id": prepared.banner.id ?? stage.assignID(), "skipped": true]), nil)
    }
    var submission = prepared
    if let picture = submission.picture, !stage.makeRoom(forPicture: picture.byteCount, replacing: submission.banner.id)
    {
      submission.dropImage(because: "icon: live banners hold \(Limits.keptImageBytes >> 20) MiB of images already")
    }
    warnings += submission.warnings
    let arrival = try stage.show(submission.banner, picture: submission.picture)
    warnings += fontWarnings(for: submission.banner)
    if !stage.isLive(id: arrival.id) {
      warnings.append("the banner was dropped, because \(Limits.waiting) that matter more are waiting")
    }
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
    case .screenshot: return try screenshotJob()()
    case .watch, .reload: break
    case .wait, .snapshot, .touch:
      throw Problem("wait, snapshot and touch are only for scripts given to kiosk-notify replay")
    }
    return .object([])
  }

  /// What shows now, on a transparent screen.
  package func screenshot() throws -> Picture { Frame.picture(of: try scene()) }

  /// The slow part of answering `screenshot`, which any thread may do. It shows the screen as it is now.
  func screenshotJob() throws -> () throws -> JSON {
    let scene = try scene()
    let size = scene.size
    let frame = Frame()
    frame.load(scene)
    return { .compact(["width": size.width, "height": size.height, "png": Base64.encode(try frame.png(size: size))]) }
  }

  private func scene() throws -> Scene {
    guard stage.screen != nil else {
      throw Problem("there is no display to take a screenshot of; see kiosk-notify status")
    }
    var scene = Scene()
    stage.compose(&scene, at: stage.now)
    return scene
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
