import CLinux
import Glibc

/// Tells when device nodes come, go, or are opened or closed, without any polling.
final class NodeMonitor {
  struct Change {
    let path: String
    let mask: UInt32

    var isOpening: Bool { mask & UInt32(IN_OPEN) != 0 }
    var isClosing: Bool { mask & UInt32(IN_CLOSE_WRITE | IN_CLOSE_NOWRITE) != 0 }
  }

  private let inotify: Descriptor
  private let directory: String
  private var directoryWatch: Int32 = -1
  private var watch: EventLoop.Watch?

  /// Reports on the nodes in `/dev/NAME`, which need not exist yet, and on new nodes in `/dev` itself.
  init(directory name: String, loop: EventLoop, onChange: @escaping (Change) -> Void) throws {
    inotify = try Descriptor(inotify_init1(Int32(IN_CLOEXEC | IN_NONBLOCK)), "inotify_init")
    directory = "/dev/" + name
    inotify_add_watch(inotify.raw, "/dev", UInt32(IN_CREATE))
    attach()
    watch = try loop.watch(inotify) { [weak self] _ in self?.changes().forEach(onChange) }
  }

  private func attach() {
    let mask = IN_OPEN | IN_CLOSE_WRITE | IN_CLOSE_NOWRITE | IN_CREATE | IN_DELETE | IN_ATTRIB
    directoryWatch = inotify_add_watch(inotify.raw, directory, UInt32(mask))
  }

  private func changes() -> [Change] {
    guard let bytes = try? inotify.read() else { return [] }
    var changes: [Change] = []
    var offset = 0
    // Each record is a watch, a mask, a cookie and a length, and then the name.
    while offset + 16 <= bytes.count {
      let head = bytes.withUnsafeBytes { $0.loadUnaligned(fromByteOffset: offset, as: SIMD4<UInt32>.self) }
      let name = String(decoding: bytes[(offset + 16)...].prefix(Int(head[3])).prefix { $0 != 0 }, as: UTF8.self)
      let path = (Int32(bitPattern: head[0]) == directoryWatch ? directory : "/dev") + "/" + name
      if path == directory { attach() }
      if !name.isEmpty { changes.append(Change(path: path, mask: head[1])) }
      offset += 16 + Int(head[3])
    }
    return changes
  }
}
