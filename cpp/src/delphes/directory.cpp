#include "delphes/directory.hpp"

#include <format>
#include <set>

namespace toptag {
namespace {

std::vector<StoredObject> read_keys(RecordFile& file, std::int64_t position, std::int64_t bytes,
                                    const std::string& prefix) {
  const std::span raw = file.read_raw(position, bytes);
  const std::vector list(raw.begin(), raw.end());
  Fields fields(list, file.path());
  fields.require(fields.key().position == position);
  const std::int32_t count = fields.next<std::int32_t>();
  fields.require(count >= 0);
  std::vector<StoredObject> objects;
  for (int i = 0; i < count; ++i) {
    const Key listed = fields.key();
    objects.push_back({prefix + std::string(listed.name), std::string(listed.type), listed.cycle,
                       listed.position, listed.bytes});
    if (!objects.back().is_tree()) continue;
    const std::span stored = file.read_raw(listed.position, listed.header_bytes);
    fields.require(Fields(stored, file.path()).key() == listed);
  }
  return objects;
}

/// The top directory, whose `prefix` is empty, starts with the file's name and title.
std::vector<StoredObject> read_directory(RecordFile& file, std::int64_t begin,
                                         const std::string& prefix) {
  const std::int32_t bytes = big_endian<std::int32_t>(file.read_raw(begin, 4).data());
  Fields fields(file.read_raw(begin, bytes), file.path());
  const Key key = fields.key();
  fields.require(key.position == begin);
  const std::int64_t name_bytes = prefix.empty() ? file.header().name_bytes : key.header_bytes;
  fields.take(name_bytes - fields.offset());

  const bool wide = fields.next<std::int16_t>() > 1000;
  fields.next<std::int64_t>();  // Two dates.
  const std::int32_t keys_bytes = fields.next<std::int32_t>();
  fields.require(fields.next<std::int32_t>() == name_bytes || !prefix.empty());
  fields.require(fields.position(wide) == begin);
  fields.position(wide);  // Its parent.
  const std::int64_t keys = fields.position(wide);
  if (keys == 0) {
    throw Error(file.path(), "the file was never closed. Wait for its job, or run that again.");
  }
  return read_keys(file, keys, keys_bytes, prefix);
}

}  // namespace

std::vector<StoredObject> top_objects(RecordFile& file) {
  return read_directory(file, file.header().begin, "");
}

std::vector<StoredObject> with_nested(RecordFile& file, std::vector<StoredObject> objects) {
  std::set<std::int64_t> visited;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    if (objects[i].type != "TDirectory" && objects[i].type != "TDirectoryFile") continue;
    if (!visited.insert(objects[i].position).second) {
      throw corrupt(file.path(), "a directory holds itself");
    }
    const std::vector inner = read_directory(file, objects[i].position, objects[i].path + "/");
    objects.insert(objects.end(), inner.begin(), inner.end());
  }
  return objects;
}

const StoredObject* find_object(std::span<const StoredObject> objects, std::string_view path) {
  const StoredObject* newest = nullptr;
  for (const StoredObject& object : objects) {
    if (!path.starts_with(object.path)) continue;
    if (path == std::format("{};{}", object.path, object.cycle)) return &object;
    if (path == object.path && (!newest || object.cycle > newest->cycle)) newest = &object;
  }
  return newest;
}

}  // namespace toptag
