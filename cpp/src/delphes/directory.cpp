#include "delphes/directory.hpp"

namespace toptag {
namespace {

void check_keys(RecordFile& file, std::int64_t position, std::int64_t bytes) {
  const std::span raw = file.read_raw(position, bytes);
  const std::vector list(raw.begin(), raw.end());
  Fields fields(list, file.path());
  fields.require(fields.key().position == position);
  const std::int32_t count = fields.next<std::int32_t>();
  fields.require(count >= 0);
  for (int i = 0; i < count; ++i) {
    const Key listed = fields.key();
    if (listed.type != "TTree") continue;
    const std::span stored = file.read_raw(listed.position, listed.header_bytes);
    fields.require(Fields(stored, file.path()).key() == listed);
  }
}

}  // namespace

void check_directory(RecordFile& file) {
  const std::int64_t begin = file.header().begin;
  const std::int32_t bytes = big_endian<std::int32_t>(file.read_raw(begin, 4).data());
  Fields fields(file.read_raw(begin, bytes), file.path());
  fields.require(fields.key().position == begin);
  fields.take(file.header().name_bytes - fields.offset());  // The file's name and title.

  const bool wide = fields.next<std::int16_t>() > 1000;
  fields.next<std::int64_t>();  // Two dates.
  const std::int32_t keys_bytes = fields.next<std::int32_t>();
  fields.require(fields.next<std::int32_t>() == file.header().name_bytes);
  fields.require(fields.position(wide) == begin);
  fields.position(wide);  // Its parent.
  const std::int64_t keys = fields.position(wide);
  if (keys == 0) {
    throw Error(file.path(), "the file was never closed. Wait for its job, or run that again.");
  }
  check_keys(file, keys, keys_bytes);
}

}  // namespace toptag
