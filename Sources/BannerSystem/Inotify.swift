import CLinux
import Glibc

/// Tells of changes in directories, without any polling.
package final class Inotify {
  package struct Event {
    /// What `add` returned for the directory.
    let directory: Int32
    /// Empty if it is about the directory itself.
    package let name: String
    package let mask: UInt32
  }

  private let descriptor: Descriptor
  private var watch: EventLoop.Watch?

  package init(loop: EventLoop, onEvent: @escaping (Event) -> Void) throws {
    descriptor = try Descriptor(inotify_init1(Int32(IN_CLOEXEC | IN_NONBLOCK)), "inotify_init")
    watch = try loop.watch(descriptor) { [weak self] _ in self?.events().forEach(onEvent) }
  }

  @discardableResult
  package func add(_ directory: String, mask: Int32) -> Int32 {
    inotify_add_watch(descriptor.raw, directory, UInt32(mask))
  }

  package func discardEvents() { descriptor.drain() }

  private func events() -> [Event] {
    guard let bytes = try? descriptor.read() else { return [] }
    var events: [Event] = []
    var offset = 0
    // Each record is a watch, a mask, a cookie and a length, and then the name.
    while offset + 16 <= bytes.count {
      let head = bytes.withUnsafeBytes { $0.loadUnaligned(fromByteOffset: offset, as: SIMD4<UInt32>.self) }
      let name = String(decoding: bytes[(offset + 16)...].prefix(Int(head[3])).prefix { $0 != 0 }, as: UTF8.self)
      events.append(Event(directory: Int32(bitPattern: head[0]), name: name, mask: head[1]))
      offset += 16 + Int(head[3])
    }
    return events
  }
}
