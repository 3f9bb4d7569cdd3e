import Glibc

/// What this machine has, and what will work on it. Taking it changes nothing, and opens no card.
package struct Diagnosis {
  package struct Verdict {
    package let subject: String
    package let works: Bool
    /// How it will work, or else why not and the remedy.
    package let detail: String
  }

  /// What was found, a line each, for people.
  package private(set) var facts: [(subject: String, text: String)] = []
  package private(set) var verdicts: [Verdict] = []
  private var details: [String: [JSON]] = [:]
  private var daemon: (pid: pid_t, status: JSON)?
  private var config: Config = .builtIn

  package init(directory: String?, configPath: String?) {
    examineConfig(configPath)
    let daemonVerdict = examineDaemon(directory)
    examineDisplay()
    examineTouch()
    examineFonts()
    examinePermissions()
    verdicts.append(daemonVerdict)
  }

  package var json: JSON {
    let found = ["cards", "framebuffers", "touch_devices", "fonts"].map { (name: $0, value: (details[$0] ?? []).json) }
    let checks = verdicts.map {
      JSON.compact(["check": $0.subject, "ok": $0.works, ($0.works ? "detail" : "remedy"): $0.detail])
    }
    return .compact([
      "ok": verdicts.allSatisfy(\.works), "cards": found[0].value, "framebuffers": found[1].value,
      "touch_devices": found[2].value,
      "fonts": found[3].value, "permissions": details["permissions"]?.first, "daemon": daemon?.status ?? JSON.null,
      "checks": checks,
    ])
  }

  private mutating func note(_ subject: String, _ text: String, under key: String? = nil, _ json: JSON = .null) {
    facts.append((subject, text))
    if let key { details[key, default: []].append(json) }
  }

  private mutating func judge(_ subject: String, _ body: (inout Diagnosis) throws -> String) {
    do {
      let detail = try body(&self)
      verdicts.append(Verdict(subject: subject, works: true, detail: detail))
    } catch {
      verdicts.append(
        Verdict(subject: subject, works: false, detail: ((error as? LeaseFailure)?.outage ?? Outage(error)).reason))
    }
  }

  private mutating func examineConfig(_ path: String?) {
    judge("config") { this in
      let reading = try Config.read(orUsual: path)
      this.config = reading.config
      for warning in reading.warnings { this.note("Warning", warning) }
      if let first = reading.problems.first { throw Problem("\(first); kiosk-notify check-config lists every problem") }
      return path ?? (Files.status(Config.defaultPath) == nil ? "none, so the defaults apply" : Config.defaultPath)
    }
  }

  private mutating func examineDaemon(_ directory: String?) -> Verdict {
    do {
      let status = try Client(directory: directory).request(.compact(["cmd": "status"])).removing("ok")
      daemon = (status["pid"]?.text.flatMap { pid_t($0) } ?? 0, status)
      if let trouble = status["state_reason"]?.text { return Verdict(subject: "daemon", works: false, detail: trouble) }
      let states = ["version", "display", "backend", "touch"].map { "\($0) \(status[$0]?.text ?? "")" }
      return Verdict(subject: "daemon", works: true, detail: "running: " + states.joined(separator: ", "))
    } catch {
      return Verdict(subject: "daemon", works: false, detail: error.description)
    }
  }

  private mutating func examineDisplay() {
    var surveys: [Int32: Result<CardSurvey, LeaseFailure>] = [:]
    var framebuffers: [String: Result<Bool, any Error>] = [:]
    let everything = try? DisplayNodes(Config.DisplayOptions())
    for card in everything?.cards ?? [] { surveys[card] = examine(card: card) }
    for path in everything?.framebuffers ?? [] { framebuffers[path] = examine(framebuffer: path) }
    if surveys.isEmpty && framebuffers.isEmpty { note("Card", "none, and no framebuffer") }
    let options = config.display
    let status = daemon?.status
    judge("display") { _ in
      // The daemon has its own permissions and flags, so its word is better than our guess.
      if let status, status["display"]?.text != "on" { throw Outage(status["reason"]?.text ?? "") }
      if let backend = status?["backend"]?.text { return "banners show through \(backend)" }
      if case .offscreen(let size) = options.backend { return "banners are drawn offscreen, at \(size)" }
      let nodes = try DisplayNodes(options)
      var worst = LeaseFailure.noCard
      for survey in nodes.cards.compactMap({ surveys[$0] }) where options.backend != .fbdev {
        do throws(LeaseFailure) {
          let card = try survey.get()
          let output = try card.choose(output: options.output.flatMap(CardSurvey.key) ?? 0)
          if card.planes.usable(onCRTC: output.crtc, bit: output.crtcBit).isEmpty { throw .planesBusy }
          guard options.backend != .drmOwn else { break }
          return "banners will show on an overlay plane of \(output.name), above the app"
        } catch {
          if error.rawValue > worst.rawValue { worst = error }
        }
      }
      if options.backend == .drmOwn {
        guard worst == .noMaster else { throw Outage("drm-own needs a card that no app holds; use backend = auto") }
        return "the daemon will own the screen, and no KMS app can start while it runs"
      }
      guard options.backend != .drm, worst.mayHaveNoMaster, let path = nodes.framebuffers.first else { throw worst }
      if try framebuffers[path]?.get() == true { throw worst == .denied ? worst.outage : FramebufferDisplay.hidden }
      return "banners will show on \(path)" + (nodes.cards.isEmpty ? "" : ", while no KMS app runs")
    }
  }

  private mutating func examine(card: Int32) -> Result<CardSurvey, LeaseFailure> {
    let path = DisplayNodes.path(ofCard: card)
    let system = "/sys/class/drm/card\(card)"
    let found = Result { () throws(LeaseFailure) in try Leasing.survey(card: card, ignoring: daemon?.pid ?? 0) }
    let master = try? found.get()
    let holder = master.map { Processes.name(of: $0.pid) }
    let driver =
      master?.survey.driver ?? (Files.link(system + "/device/driver") ?? Files.link(system + "/device"))?.lastComponent
      ?? "unknown"
    let outputs = DisplayNodes.outputs(ofCard: card).map { name in
      let output = master?.survey.outputs.first { $0.name == name }
      let planes = output.flatMap { master?.survey.planes.overlays(onCRTC: $0.crtcBit) }
      return JSON.compact([
        "name": name, "status": Files.text("\(system)-\(name)/status"), "mode": output?.mode?.size.description,
        "overlay_planes": planes?.count, "free_overlay_planes": planes?.count { $0.framebuffer == 0 },
      ])
    }
    var holding = holder ?? "no app"
    if case .failure(.denied) = found { holding = "an app that only root can see, or none" }
    note(
      "Card", "\(path), driver \(driver), held by \(holding)", under: "cards",
      .compact(["path": path, "driver": driver, "holder": holder, "outputs": outputs]))
    for output in outputs {
      let planes = output["overlay_planes"]?.text.map {
        "\($0) overlay planes (\(output["free_overlay_planes"]?.text ?? "") free)"
      }
      let parts =
        ["name", "status", "mode"].compactMap { output[$0]?.text } + [
          planes ?? "planes are known only while an app holds the card"
        ]
      note("Output", parts.joined(separator: ", "))
    }
    return found.map(\.survey)
  }

  /// Says whether a KMS app hides it.
  private mutating func examine(framebuffer path: String) -> Result<Bool, any Error> {
    do {
      let device = try Framebuffer(path: path)
      let layout = try device.read().layout
      let isHidden = device.isHidden
      note(
        "Framebuffer",
        "\(path), \(layout.size), \(layout.format.bytes * 8) bits" + (isHidden ? ", hidden by the KMS app" : ""),
        under: "framebuffers",
        .compact(["path": path, "mode": layout.size.description, "bits": layout.format.bytes * 8, "hidden": isHidden]))
      return .success(isHidden)
    } catch {
      note(
        "Framebuffer", Outage(error).reason, under: "framebuffers",
        .compact(["path": path, "error": Outage(error).reason]))
      return .failure(error)
    }
  }

  private mutating func examineTouch() {
    let nodes = InputNode.all
    let options = config.touch
    let daemon = daemon
    for node in nodes where !node.isClone {
      let kind = node.isMouse ? "absolute mouse" : "touchscreen"
      let isCalibrated = node.calibration != Calibration()
      note(
        "Touch", "\(node.path), \(node.name.quoted), \(kind)" + (isCalibrated ? ", calibrated" : ""),
        under: "touch_devices",
        .compact(["path": node.path, "name": node.name, "kind": kind, "calibrated": isCalibrated]))
    }
    if nodes.isEmpty { note("Touch", "none") }
    judge("touch") { _ in
      if options.mode == .off || daemon?.status["touch"]?.text == "off" {
        return "it is off, so every touch is the app's"
      }
      if let reason = daemon?.status["touch_reason"]?.text { throw Problem(reason) }
      let chosen = try InputNode.choose(options.device, among: nodes)
      for device in daemon?.status["touch_devices"]?.items ?? [] {
        guard let real = device["path"]?.text.flatMap(DeviceNode.init),
          let clone = device["clone"]?.text.flatMap(DeviceNode.init)
        else { continue }
        let readers = Readers(of: real, clone: clone, isPublished: options.mode == .always, ignoring: daemon?.pid ?? 0)
        guard readers != .unknown, let obstacle = readers.obstacle(reading: real.path) else { continue }
        throw Problem(TouchDevice.sharedTaps + obstacle)
      }
      if daemon == nil, let closed = chosen.first(where: { access($0.path, R_OK | W_OK) != 0 }) {
        throw Problem("no permission to use \(closed.path); add the daemon's user to the input group")
      }
      if daemon == nil, access("/dev/uinput", W_OK) != 0 {
        throw Problem(
          "banner taps will reach the app too, because /dev/uinput cannot be used; load the uinput module, and give the daemon access to it"
        )
      }
      return "a touch on a banner is kept from the app, and every other reaches it"
    }
  }

  private mutating func examineFonts() {
    let catalog = FontCatalog(files: config.fonts)
    let request = config.settings.style(named: config.settings.style).fontRequests[1]
    let text = catalog.file(for: request)?.path
    let emoji = catalog.answer(.init(request: request, scalars: [0x1F4E6], isEmoji: true))?.path
    for (use, path, absence) in [("text", text, "none"), ("emoji", emoji, "none (fonts-noto-color-emoji has them)")] {
      note("Font", "\(use): \(path ?? absence)", under: "fonts", .compact(["use": use, "path": path]))
    }
    judge("fonts") { _ in
      guard let text else { throw Problem(FontCatalog.noFontAdvice) }
      return "text is drawn with \(text.lastComponent)"
    }
  }

  private mutating func examinePermissions() {
    let user = getpwuid(geteuid()).map { String(cString: $0.pointee.pw_name) } ?? String(geteuid())
    let (canTrace, hasUinput) = (Privilege.canTrace, access("/dev/uinput", W_OK) == 0)
    note(
      "Permissions", "as \(user): CAP_SYS_PTRACE \(canTrace ? "yes" : "no"), /dev/uinput \(hasUinput ? "yes" : "no")",
      under: "permissions",
      .compact(["user": user, "ptrace": canTrace, "uinput": hasUinput]))
  }
}
