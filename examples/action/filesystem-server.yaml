# Rules for the reference filesystem server, with the effects of each of its tools:
#   assayer mcp-proxy --rules filesystem-server.yaml -- npx @modelcontextprotocol/server-filesystem "$PWD"
version: 1
write:
  allow: [.]
read:
  deny: [.env]
tools:
  read_file: { read: [path] }
  read_text_file: { read: [path] }
  read_media_file: { read: [path] }
  read_multiple_files: { read: [paths] }
  get_file_info: { read: [path] }
  write_file: { write: [path] }
  edit_file: { read: [path], write: [path] }
  create_directory: { write: [path] }
  move_file: { move: [source, destination] }
  # These show names only. As `read: [path]`, each would count as reading everything below the folder.
  list_directory: {}
  list_directory_with_sizes: {}
  directory_tree: {}
  search_files: {}
  list_allowed_directories: {}
