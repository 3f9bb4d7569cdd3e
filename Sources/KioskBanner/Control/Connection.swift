import Glibc

/// The FIFO, or one client of the socket: what it has sent, and what it has yet to read.
final class Connection {
  /// On the FIFO, what is unfinished ends after this much silence.
  private static let silence: Time = .milliseconds(100)

  let isFIFO: Bool
  /// Its next command waits, because the last one is being worked on off the loop.
  var isBusy: Bool = false
  var isWatching: Bool = false
  /// The banners whose events it gets even when it is not watching.
  var followed: Set<String> = []
  var watch: EventLoop.Watch?
  private(set) var framer: LineFramer = LineFramer()

  private let descriptor: Descriptor
  private var mayHaveCommand: Bool = false
  private var isReadable: Bool = false
  private var isInputOver: Bool = false
  private var isDeaf: Bool
  private var isCutOff: Bool = false
  private var silenceEnd: Time?
  private var outbox: [UInt8] = []
  private var sent: Int = 0
  private var unreadEvents: Int = 0

  init(_ descriptor: Descriptor, isFIFO: Bool) { (self.descriptor, self.isFIFO, isDeaf) = (descriptor, isFIFO, isFIFO) }

  private var unsent: Int { outbox.count - sent }
  /// A client that does not read its replies is not read from.
  private var mayProceed: Bool { !isBusy && !isCutOff && unsent < Limits.unreadBytes }

  var nextWake: Time? { !mayProceed ? nil : mayHaveCommand || isReadable ? .zero : silenceEnd }

  var isFinished: Bool {
    let isListening = !isDeaf && (unsent > 0 || isWatching || !followed.isEmpty)
    return isCutOff || (isInputOver && !mayHaveCommand && !isBusy && !isListening)
  }

  func note(_ happened: EventLoop.Interest) {
    if !isInputOver, !happened.isDisjoint(with: [.reading, .ended]) { isReadable = true }
    // What a client wrote before it left still counts. A hang-up cannot be masked, so the watch has to go.
    if !happened.isDisjoint(with: .ended) { (isDeaf, watch, outbox, sent) = (true, nil, [], 0) }
  }

  /// The next command. It reads only when none is left, so a fast writer waits in the kernel and not in our memory.
  func next(at now: Time) -> LineFramer.Piece? {
    guard mayProceed else { return nil }
    if mayHaveCommand, let piece = framer.next() { return piece }
    mayHaveCommand = false
    let isSilenceOver = silenceEnd.map { now >= $0 } ?? false
    guard isReadable || isSilenceOver else { return nil }
    do {
      if let bytes = try descriptor.read(upTo: 32768) {
        framer.append(bytes)
        isInputOver = bytes.isEmpty
        silenceEnd = isFIFO ? now + Self.silence : nil
      } else {
        isReadable = false
        if isSilenceOver { endInput() }
      }
    } catch {
      isInputOver = true
    }
    if isInputOver { endInput() }
    let piece = framer.next()
    mayHaveCommand = piece != nil
    return piece
  }

  private func endInput() {
    framer.end()
    (silenceEnd, isReadable) = (nil, false)
  }

  /// Drops a command that has begun, and says whether there was one.
  func abandonCommand() -> Bool {
    guard !mayHaveCommand, framer.heldBytes > 0 else { return false }
    framer.abandon()
    return true
  }

  func send(reply: JSON) { if !isDeaf { outbox += reply.lineBytes } }

  func send(event line: [UInt8]) {
    guard !isDeaf else { return }
    outbox += line
    unreadEvents += line.count
  }

  /// Writes what the client will take, and says whether it has now been cut off for not reading.
  func flush() -> Bool {
    while unsent > 0 {
      let count = outbox[sent...].withUnsafeBytes {
        Glibc.send(descriptor.raw, $0.baseAddress, $0.count, Int32(MSG_NOSIGNAL))
      }
      if count < 0 && errno == EAGAIN { break }
      if count < 0 && errno != EINTR { (isDeaf, sent) = (true, outbox.count) }
      sent += max(0, count)
    }
    if sent > unsent { (outbox, sent) = (Array(outbox[sent...]), 0) }
    unreadEvents = min(unreadEvents, unsent)
    isCutOff = unreadEvents > Limits.unreadBytes
    if isFIFO, !framer.isUnfinished { silenceEnd = nil }
    watch?.interest = [mayProceed && !isInputOver ? .reading : [], unsent > 0 ? .writing : []]
    return isCutOff
  }
}
