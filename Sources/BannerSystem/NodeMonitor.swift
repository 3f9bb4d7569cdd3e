import CLinux
import Glibc

/// Tells when device nodes come, go, or are opened or closed, without any polling.
package final class NodeMonitor {
  package struct Change {
    package let path: String
    let mask: UInt32

    package var isOpening: Bool { mask & UInt32(IN_OPEN) != 0 }
    package var isClosing: Bool { mask & UInt32(IN_CLOSE_WRITE | IN_CLOSE_NOWRITE) != 0 }
  }

  private let directory: String
  private var inotify: Inotify?
  private var directoryWatch: Int32?

  /// Reports on the nodes in `/dev/NAME`, which need not exist yet, and on new nodes in `/dev` itself.
  package init(directory name: String, loop: EventLoop, onChange: @escaping (Change) -> Void) throws {
    directory = "/dev/" + name
    inotify = try Inotify(loop: loop) { [weak self] event in
      guard let self, !event.name.isEmpty else { return }
      let path = (event.directory == directoryWatch ? directory : "/dev") + "/" + event.name
      if path == directory { attach() }
      onChange(Change(path: path, mask: event.mask))
    }
    inotify?.add("/dev", mask: IN_CREATE)
    attach()
  }

  private func attach() {
    let mask = IN_OPEN | IN_CLOSE_WRITE | IN_CLOSE_NOWRITE | IN_CREATE | IN_DELETE | IN_ATTRIB
    directoryWatch = inotify?.add(directory, mask: mask)
  }
}
