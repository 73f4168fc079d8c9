#include "delphes/records.hpp"

#include <RZip.h>
#include <libdeflate.h>

#include <format>

namespace toptag {
namespace {

using namespace std::string_view_literals;

constexpr std::int64_t file_header_bytes = 100;
constexpr std::size_t block_header_bytes = 9;

std::size_t three_bytes(const unsigned char* bytes) {
  return bytes[0] | bytes[1] << 8 | bytes[2] << 16;
}

Error damaged(const std::filesystem::path& file, std::int64_t position) {
  return corrupt(file, std::format("the record at byte {} cannot be unpacked", position));
}

}  // namespace

RecordFile::RecordFile(std::shared_ptr<Source> source)
    : ByteReader(std::move(source)), inflater_(nullptr, libdeflate_free_decompressor) {
  if (size() == 0) throw Error(path(), "the file is empty. Copy or produce it again.");
  read_raw(0, std::min(size(), file_header_bytes));
  if (size() < file_header_bytes || std::memcmp(raw_.data(), "root\0", 5) != 0) {
    throw Error(path(), "not a ROOT file. Give the .root file that Delphes wrote.");
  }
  Fields fields(raw_, path());
  fields.next<std::int32_t>();
  const bool wide = fields.next<std::int32_t>() >= 1'000'000;
  header_.begin = fields.next<std::int32_t>();
  const std::int64_t end = fields.position(wide);
  fields.position(wide), fields.next<std::int64_t>();  // The list of free gaps.
  header_.name_bytes = fields.next<std::int32_t>();
  if (end > size()) {
    throw Error(path(),
                std::format("the file is truncated ({} of {} bytes). Copy or produce it again.",
                            size(), end));
  }
  inflater_.reset(libdeflate_alloc_decompressor());
  if (!inflater_) throw std::bad_alloc();
}

std::span<unsigned char> RecordFile::read_raw(std::int64_t position, std::int64_t bytes) {
  if (bytes > max_record_bytes || !holds({position, bytes}))
    throw corrupt(path(), "a record lies outside it");
  raw_.resize(bytes);
  read(position, raw_);
  return raw_;
}

std::span<const unsigned char> RecordFile::read_record(std::int64_t position, std::int64_t bytes,
                                                       Bytes& content) {
  const std::span raw = read_raw(position, bytes);
  const Key key = Fields(raw, path()).key();
  if (key.bytes != bytes || key.position != position) throw damaged(path(), position);
  unpack(position, raw.subspan(key.header_bytes), key.content_bytes, content);
  return raw.first(key.header_bytes);
}

void RecordFile::unpack(std::int64_t position, std::span<unsigned char> packed, std::int64_t bytes,
                        Bytes& content) {
  if (bytes > max_record_bytes || bytes < std::ssize(packed)) throw damaged(path(), position);
  if (bytes == std::ssize(packed)) return content.assign(packed.begin(), packed.end());
  content.resize(bytes);
  if (!unpack_blocks(packed, content)) throw damaged(path(), position);
}

bool RecordFile::unpack_blocks(std::span<unsigned char> packed, std::span<unsigned char> content) {
  while (!content.empty()) {
    if (packed.size() < block_header_bytes) return false;
    const std::size_t from = block_header_bytes + three_bytes(&packed[3]);
    const std::size_t to = three_bytes(&packed[6]);
    if (from > packed.size() || to > content.size() || to == 0) return false;
    const std::string_view method(reinterpret_cast<char*>(packed.data()), 3);
    if (method == "ZL\b") {
      // Delphes' default. libdeflate is faster than ROOT's zlib, and checks the sum too.
      if (libdeflate_zlib_decompress(inflater_.get(), &packed[block_header_bytes],
                                     from - block_header_bytes, content.data(), to, nullptr)) {
        return false;
      }
    } else {
      // LZ4, ZSTD, LZMA, and ROOT's oldest method. R__unzip would print about any other.
      if (!method.starts_with("L4") && method != "ZS\1" && method != "XZ\0"sv && method != "CS\b")
        return false;
      int from_bytes = from, to_bytes = to, produced = 0;
      R__unzip(&from_bytes, packed.data(), &to_bytes, content.data(), &produced);
      if (produced != static_cast<int>(to)) return false;
    }
    packed = packed.subspan(from);
    content = content.subspan(to);
  }
  return true;
}

}  // namespace toptag
