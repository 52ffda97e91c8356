version: 1
write:
  allow: [/srv/shop, /tmp]
read:
  deny: [/srv/keys]
network:
  allow: [api.example.com]
invariants:
  - name: no-lockfile-edits
    description: Lock files change only through the package manager.
    formula: (assert (forall ((p String)) (=> (is-write-op p) (not (str.suffixof ".lock" p)))))
