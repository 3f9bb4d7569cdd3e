import Glibc

/// A connection to the daemon that never makes the loop wait, even if the daemon has hung.
final class DaemonLine {
  private let client: Client
  private let watch: EventLoop.Watch
  private var unsent: ArraySlice<UInt8> = []

  /// `onReady` is called when there may be something to read, or room to write.
  init(directory: String?, loop: EventLoop, onReady: @escaping () -> Void) throws {
    client = try Client(directory: directory)
    watch = try loop.watch(client.socket) { _ in onReady() }
  }

  func send(_ request: Request) throws {
    unsent += request.json.lineBytes
    try write()
  }

  /// Writes as much as the socket will take.
  func write() throws {
    guard !unsent.isEmpty else { return }
    let count = unsent.withUnsafeBytes {
      Glibc.send(client.socket.raw, $0.baseAddress, $0.count, Int32(MSG_NOSIGNAL | MSG_DONTWAIT))
    }
    guard count >= 0 || errno == EAGAIN || errno == EINTR else { throw BannerError.disconnected }
    unsent = count == unsent.count ? [] : unsent.dropFirst(max(0, count))
    watch.interest = EventLoop.Interest(reads: true, writes: !unsent.isEmpty)
  }

  /// The next line that has come already.
  func receive() throws -> JSON? { try client.receiveJSON(within: .zero) }
}
