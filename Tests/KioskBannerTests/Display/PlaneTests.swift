import Testing

@testable import KioskBanner

struct PlaneTests {
  /// The daemon's loop on a fake card and a manual clock. It turns only when the real one would be woken.
  private final class Rig {
    let card: FakeCard
    let engine: Engine
    let presenter: Presenter

    init(_ prepare: (FakeCard) -> Void = { _ in }) throws {
      let card = FakeCard()
      prepare(card)
      self.card = card
      engine = Engine(
        Theme(
          try config(
            "[display]\nscale = 0.4\n[style slab]\nbase = card\nradius = 0\nshadow = 0\nwidth = 100\nheight = 90%")),
        now: .zero)
      presenter = Presenter(
        keeper: DisplayKeeper(source: card, rotation: nil, loop: try EventLoop(), errands: card) { card.now })
    }

    var nextWake: Time? { .earliest(.earliest(engine.stage.nextWake, presenter.keeper.nextWake), card.vblankDue) }

    func run(_ seconds: Double, eachMillisecond body: () -> Void = {}) {
      var isWoken = true
      for _ in 0..<(seconds * 1000).whole {
        card.now = card.now + .milliseconds(1)
        body()
        guard card.collect() || isWoken || nextWake.map({ $0 <= card.now }) == true else { continue }
        isWoken = false
        engine.stage.advance(to: card.now)
        if let due = card.vblankDue, due <= card.now { (presenter.keeper.display as? PlaneDisplay)?.noteVblank() }
        presenter.turn(&engine.stage, at: card.now)
      }
      engine.stage.advance(to: card.now)
    }

    func show(_ id: String = "a", _ change: (inout Banner) -> Void = { _ in }) throws {
      var banner = Banner(title: "Door open")
      (banner.id, banner.timeout) = (id, .never)
      change(&banner)
      _ = try engine.stage.show(banner)
    }

    /// What the panel should show.
    var expected: [UInt32] { get throws { try engine.screenshot().turned(card.orientation).allPixels } }

    /// Shows a banner and takes it away, and says how many commits that cost.
    func lifeOfABanner(seeing look: (UInt32) -> UInt32 = { $0 }) throws -> Int {
      try show()
      run(1)
      if let call = card.failingCall, call <= card.calls { run(1) }
      let isShown = try card.screen == expected.map(look) && card.screen.contains { $0 != 0 }
      engine.stage.dismiss(id: "a")
      run(3)
      #expect(isShown)
      #expect(card.state.framebuffer == 0 && card.buffers.isEmpty && nextWake == nil)
      return card.commits
    }
  }

  @Test(arguments: Rotation.allCases) func aLoneBannerCostsTwoCommits(rotation: Rotation) throws {
    let rig = try Rig { $0.orientation = rotation }
    #expect(try rig.lifeOfABanner() == 2)
    #expect(rig.card.dirtyCalls == 0)
    #expect((36...44).contains(rig.presenter.frames))
  }

  @Test func paddedRowsDoNotShear() throws { #expect(try Rig { $0.padding = 40 }.lifeOfABanner() == 2) }

  @Test func aDriverThatWantsTheWholeScreenGetsIt() throws {
    #expect(try Rig { $0.wantsWholeScreen = true }.lifeOfABanner() == 2)
  }

  @Test func withNoVblankATimerPacesFrames() throws {
    let rig = try Rig { $0.hasVblank = false }
    #expect(try rig.lifeOfABanner() == 2 && (36...44).contains(rig.presenter.frames))
  }

  @Test(arguments: [("virtio_gpu", nil), ("fake", true)] as [(String, Bool?)]) func aDriverThatMustBeToldIs(
    driver: String, key: Bool?
  ) throws {
    #expect(try Rig { ($0.driver, $0.options.dirty, $0.needsDirty) = (driver, key, true) }.lifeOfABanner() == 2)
  }

  @Test(arguments: [("stm", .auto), ("fake", .straight)] as [(String, Config.DisplayOptions.Alpha)])
  func straightAlphaIsGivenWhereItIsBlended(driver: String, alpha: Config.DisplayOptions.Alpha) throws {
    #expect(
      try Rig { ($0.driver, $0.options.alpha, $0.hasBlendMode) = (driver, alpha, false) }.lifeOfABanner(
        seeing: \.unpremultiplied) == 2)
  }

  @Test func anyOneCallMayFail() throws {
    let clean = try Rig()
    _ = try clean.lifeOfABanner()
    for call in 1...clean.card.calls { #expect(try Rig { $0.failingCall = call }.lifeOfABanner() <= 4, "call \(call)") }
  }

  @Test func thePlaneGrowsWithOneCommitAndDoesNotShrink() throws {
    let rig = try Rig()
    try rig.show()
    rig.run(1)
    try rig.show("b") { $0.position = .bottom }
    rig.run(1)
    #expect(try rig.card.screen == rig.expected)
    rig.engine.stage.dismiss(id: "b")
    rig.run(2)
    #expect(try rig.card.screen == rig.expected && rig.card.commits == 2 && rig.card.buffers.count == 1)
  }

  @Test func aPlaneThatIsSwitchedOffIsBackWithinHalfASecond() throws {
    let rig = try Rig()
    try rig.show()
    rig.run(1)
    rig.card.state.framebuffer = 0
    rig.run(0.5)
    #expect(try rig.card.screen == rig.expected)
  }

  @Test func aPlaneThatTheAppHasTakenIsLeftAlone() throws {
    let rig = try Rig()
    try rig.show()
    rig.run(1)
    rig.card.state.framebuffer = 9999
    rig.run(3)
    #expect(rig.card.state.framebuffer == 9999 && rig.card.commits == 1)
  }

  @Test func anUnpluggedScreenGetsItsBannersBack() throws {
    let rig = try Rig()
    try rig.show { $0.timeout = .after(.seconds(5)) }
    rig.run(1)
    rig.card.state.mode = nil
    rig.run(10)
    #expect(rig.presenter.keeper.report.outage == .dark && rig.card.buffers.isEmpty)
    rig.card.state.mode = FakeCard.mode
    rig.run(3)
    #expect(try rig.card.screen == rig.expected && rig.engine.stage.listing.count == 1)
  }

  /// A tall slab is swiped away sideways, so every row of an untorn scan is the same. With no vblank to go by it
  /// tears, which shows that this can tell.
  @Test(arguments: [true, false]) func theBeamNeverSeesHalfAFrame(hasVblank: Bool) throws {
    let rig = try Rig { $0.hasVblank = hasVblank }
    try rig.show { ($0.style, $0.title) = ("slab", " ") }
    rig.run(1)
    for (phase, x) in [(Touch.Phase.down, 83.0), (.move, 103), (.up, 103)] {
      _ = rig.engine.stage.handle(Touch(phase, finger: 0, point: Point(x: x, y: 60), time: .zero))
    }
    var scans: [Int: Set<Int?>] = [:]
    rig.run(0.5) {
      let (scan, step) = (rig.card.now.micros / 1000).quotientAndRemainder(dividingBy: 16)
      if (2...13).contains(step) { scans[scan, default: []].insert(rig.card.row(step * 8).firstIndex { $0 != 0 }) }
    }
    #expect(Set(scans.values.joined()).count > 10)
    #expect(scans.values.allSatisfy { $0.count == 1 } == hasVblank)
  }

  @Test func theTopmostFreeOverlayIsChosenAndHavingNoneIsSaid() throws {
    var survey = CardSurvey()
    survey.outputs = [
      .init(key: 1, isConnected: false), .init(key: 2, crtcBit: 2, mode: FakeCard.mode),
      .init(key: 3, crtcBit: 4, mode: FakeCard.mode),
    ]
    survey.planes = [
      .init(id: 1, kind: "Primary", crtcs: 6), .init(id: 2, crtcs: 2, level: 5), .init(id: 3, crtcs: 2, level: 1),
      .init(id: 4, crtcs: 2, isFree: false, level: 9), .init(id: 5, crtcs: 2, hasAlpha: false, level: 9),
    ]
    #expect(try [0, 1].map { try survey.choose(output: 0, attempt: $0).plane.id } == [2, 3])
    #expect(throws: LeaseFailure.noPlane) { try survey.choose(output: 3, attempt: 0) }
    #expect(throws: LeaseFailure.dark) { try survey.choose(output: 1, attempt: 0) }
  }
}
