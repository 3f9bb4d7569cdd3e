/// This release. The package's version is read from here.
package enum Release {
  package static let version: String = "1.2.0"
}
