/// Runs a script through the engine on a manual clock.
package final class ScriptPlayer {
  /// What went wrong with the script's own commands, each as `line N: message`. A refusal by the engine is only a reply.
  package private(set) var failures: [String] = []
  /// The engine's refusals, and lines that show as a title by mistake, in the same form.
  package private(set) var refusals: [String] = []
  private let engine: Engine
  private let size: Size
  private let goldens: GoldenFiles
  private let output: (JSON) -> Void
  private var framer: LineFramer = LineFramer()
  private var fingers: [Int: Point] = [:]
  private var forwarded: JSON?

  /// `output` gets each reply and event.
  package init(size: Size, theme: Theme, goldens: GoldenFiles, output: @escaping (JSON) -> Void) {
    (engine, self.size, self.goldens, self.output) = (Engine(theme, now: .zero), size, goldens, output)
    engine.stage.setScreen(size)
  }

  /// Takes more of the script; no bytes end it.
  package func play(_ bytes: [UInt8]) {
    if bytes.isEmpty { framer.end() } else { framer.append(bytes) }
    while let piece = framer.next() {
      if case .command(let line) = piece, line.first(where: { $0 != 0x20 && $0 != 0x09 }) == UInt8(ascii: "#") {
        continue
      }
      do {
        var request = try piece.request()
        if case .command(let line) = piece, !Request.isJSON(line) {
          refusals += request.warnings.map { "line \(framer.lineNumber): \($0)" }
        }
        let body = try perform(request.command, warnings: &request.warnings)
        emit(.reply(body, warnings: request.warnings))
      } catch {
        emit(.refusal(error))
        let message = "line \(framer.lineNumber): \(error)"
        // A line that cannot be read may have been meant as a snapshot, and a check must not pass without it.
        let isUnread = goldens.isChecking && (try? piece.request()) == nil
        if isUnread || Self.isScriptCommand(piece) { failures.append(message) } else { refusals.append(message) }
      }
      if let forwarded { emit(forwarded) }
      forwarded = nil
      emitEvents()
    }
  }

  private static func isScriptCommand(_ piece: LineFramer.Piece) -> Bool {
    guard case .command(let line) = piece, let name = try? Fields(JSON(parsing: line))["cmd"]?.text else {
      return false
    }
    return ["wait", "snapshot", "touch"].contains(name.keyword)
  }

  private func perform(_ command: Command, warnings: inout [String]) throws -> JSON {
    switch command {
    case .wait(let span):
      let end = engine.stage.now + span
      guard end.micros < 1 << 60 else { throw Problem("time: the script has waited for too long in all") }
      while let wake = engine.stage.nextWake, wake < end, wake > engine.stage.now {
        engine.stage.advance(to: wake)
        emitEvents()
      }
      engine.stage.advance(to: end)
      emitEvents()
    case .snapshot(let file):
      try goldens.take(engine.screenshot(), as: file)
      return .compact(["file": file])
    case .touch(let phase, let finger, let given): try touch(phase, finger: finger, at: given)
    case .status:
      let report = DisplayKeeper.Report(outage: nil, backend: "offscreen", size: size)
      return report.json.adding(["touch": "script"]).adding(engine.stage.summary)
    default: return try engine.perform(command, warnings: &warnings)
    }
    return .object([])
  }

  private func touch(_ phase: Touch.Phase, finger: Int, at given: Point?) throws {
    guard phase == .down || fingers[finger] != nil, let point = given ?? fingers[finger] else {
      throw Problem("finger \(finger) is not down; give it a \"down\" first")
    }
    fingers[finger] = phase == .down || phase == .move ? point : nil
    guard !engine.stage.handle(Touch(phase, finger: finger, point: point, time: engine.stage.now)) else { return }
    forwarded = .compact(["event": "forwarded", "phase": phase.rawValue, "finger": finger, "x": point.x, "y": point.y])
  }

  private func emitEvents() { for event in engine.stage.takeEvents() { emit(event.json) } }

  private func emit(_ message: JSON) { output(message.adding(["at": (engine.stage.now.micros + 500) / 1000])) }
}
