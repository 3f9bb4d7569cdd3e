import Glibc

@testable import KioskBanner

/// A card with one plane, which can behave like each kind of driver. It is its own display source, and does errands
/// at once.
final class FakeCard: KMS, DisplaySource, Errands {
  static let mode: Mode = Mode(size: Size(width: 166, height: 120), period: .milliseconds(16), totalRows: 128)

  var driver: String = "fake"
  var orientation: Rotation = .upright
  var hasBlendMode: Bool = true
  let isPrimary: Bool = false, isPermanent: Bool = false
  let events: Descriptor? = nil
  var options: Config.DisplayOptions = Config.DisplayOptions()
  var wantsWholeScreen: Bool = false, hasVblank: Bool = true, needsDirty: Bool = false
  /// Bytes after each row.
  var padding: Int = 0
  /// The number of the one call that fails.
  var failingCall: Int?
  var state: OutputState = OutputState(isMaster: true, mode: mode, isActive: true, framebuffer: 0)
  var now: Time = .zero

  private(set) var calls: Int = 0, commits: Int = 0, dirtyCalls: Int = 0
  private(set) var buffers: [UInt32: (buffer: PlaneBuffer, memory: Mapping)] = [:]
  private(set) var vblankDue: Time?
  private var tested: Set<UInt32> = []
  private let copied: Picture = Picture(size: mode.size)
  private var completions: [() -> Void] = []

  /// A row as the panel gets it.
  func row(_ y: Int) -> [UInt32] {
    guard let surface = buffers[state.framebuffer]?.buffer.surface, (surface.area.y..<surface.area.maxY).contains(y)
    else {
      return Array(repeating: 0, count: Self.mode.size.width)
    }
    return (0..<Self.mode.size.width).map { x in
      !(surface.area.x..<surface.area.maxX).contains(x)
        ? 0 : needsDirty ? copied[x, y] : surface.pixel(x: x, y: y).pointee
    }
  }

  var screen: [UInt32] { (0..<Self.mode.size.height).flatMap(row) }

  private func call() throws {
    calls += 1
    if calls == failingCall { throw SystemError(code: EIO, "the fake card") }
  }

  func readState() throws -> OutputState {
    try call()
    return state
  }

  func makeBuffer(for area: Rect) throws -> PlaneBuffer {
    try call()
    let pitch = area.width * 4 + padding
    let memory = try Mapping(nil, size: pitch * area.height)
    let buffer = PlaneBuffer(id: UInt32(calls), surface: Surface(base: memory.base, pitch: pitch, area: area))
    buffers[buffer.id] = (buffer, memory)
    return buffer
  }

  func commit(_ buffer: PlaneBuffer, testOnly: Bool) throws {
    try call()
    let whole = Rect(size: Self.mode.size)
    let area = buffer.surface.area
    guard whole.contains(area), !wantsWholeScreen || area == whole, testOnly || tested.contains(buffer.id) else {
      throw SystemError(code: EINVAL, "commit")
    }
    tested.insert(buffer.id)
    guard !testOnly else { return }
    (state.framebuffer, commits) = (buffer.id, commits + 1)
    copy(area, of: buffer)
  }

  func destroy(_ buffer: PlaneBuffer) {
    if state.framebuffer == buffer.id { (state.framebuffer, commits) = (0, commits + 1) }
    buffers[buffer.id] = nil
  }

  func markDirty(_ buffer: PlaneBuffer, area: Rect) throws {
    try call()
    dirtyCalls += 1
    copy(area, of: buffer)
  }

  private func copy(_ area: Rect, of buffer: PlaneBuffer) {
    for y in area.y..<area.maxY {
      (copied.row(y) + area.x).update(from: buffer.surface.pixel(x: area.x, y: y), count: area.width)
    }
  }

  func requestVblank() throws {
    try call()
    guard hasVblank else { throw SystemError(code: EOPNOTSUPP, "vblank") }
    vblankDue = Time(micros: (now.micros / Self.mode.period.micros + 1) * Self.mode.period.micros)
  }

  func takeVblank() -> Time? {
    defer { vblankDue = nil }
    return vblankDue
  }

  func open(attempt: Int32) throws -> any Display {
    try PlaneDisplay(self, backend: "drm", options: options, errands: self)
  }
  func openBetter() -> (any Display)? { nil }

  func run<Result>(_ work: @escaping () -> Result, then finish: @escaping (Result) -> Void) {
    let result = work()
    completions.append { finish(result) }
  }

  /// Finishes the errands so far, and says whether there were any.
  func collect() -> Bool {
    let ready = completions
    completions = []
    for completion in ready { completion() }
    return !ready.isEmpty
  }
}
