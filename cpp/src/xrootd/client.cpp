#include <XrdCl/XrdClFile.hh>
#include <XrdCl/XrdClFileSystem.hh>

#include "xrootd/request.hpp"

namespace toptag {
namespace {

// A vector read takes up to 1024 chunks. Servers differ in the largest chunk, but not below this.
constexpr std::size_t most_chunks = 1024;
constexpr std::int64_t largest_chunk = 256 * 1024 - 16, largest_request = 16 << 20;

class XrootdFile final : public RemoteFile {
 public:
  XrootdFile(const InputName& name, const CheckIn& check_in) : name_(name) {
    const auto open = [file = file_, url = name.server + name.path + name.query](auto* handler) {
      return file->Open(url, XrdCl::OpenFlags::Read, XrdCl::Access::None, handler);
    };
    ask(name, open, check_in).check(name, "opened");
    const auto stat = [file = file_](auto* handler) { return file->Stat(false, handler); };
    const Answer answer = ask(name, stat, check_in);  // It came with the opening.
    answer.check(name, "opened");
    size_ = answer.as<XrdCl::StatInfo>()->GetSize();
  }
  ~XrootdFile() override {
    tell([file = file_](auto* handler) { return file->Close(handler); });
  }

  std::int64_t size() const override { return size_; }

  std::vector<Bytes> read(std::span<const ByteRange> ranges, const CheckIn& check_in) override {
    const auto pieces = std::make_shared<std::vector<Bytes>>();
    pieces->reserve(ranges.size());
    XrdCl::ChunkList chunks;
    std::int64_t asked = 0;
    const auto fetch = [&] {
      const auto send = [file = file_, pieces, chunks](auto* handler) {
        return file->VectorRead(chunks, nullptr, handler);
      };
      const Answer answer = ask(name_, send, check_in);
      answer.check(name_, "read");
      const auto* got = answer.as<XrdCl::VectorReadInfo>();
      if (!got || got->GetSize() != asked) {
        throw Error(name_.shown(), "cannot be read (it became shorter). Check the server.");
      }
      chunks.clear();
      asked = 0;
    };
    for (const auto& [position, bytes] : ranges) {
      unsigned char* start = pieces->emplace_back(bytes).data();
      for (std::int64_t done = 0; done < bytes; done += largest_chunk) {
        chunks.emplace_back(position + done, std::min(bytes - done, largest_chunk), start + done);
        asked += chunks.back().length;
        if (chunks.size() == most_chunks || asked >= largest_request) fetch();
      }
    }
    if (!chunks.empty()) fetch();
    return std::move(*pieces);
  }

 private:
  InputName name_;
  std::shared_ptr<XrdCl::File> file_ = std::make_shared<XrdCl::File>();
  std::int64_t size_;
};

class XrootdClient final : public RemoteClient {
  std::unique_ptr<RemoteFile> open(const InputName& file, const CheckIn& check_in) const override {
    return std::make_unique<XrootdFile>(file, check_in);
  }

  std::vector<FolderEntry> list(const InputName& folder, const CheckIn& check_in) const override {
    const auto server = std::make_shared<XrdCl::FileSystem>(folder.server + folder.query);
    const auto send = [server, path = folder.path + folder.query](auto* handler) {
      return server->DirList(path, XrdCl::DirListFlags::Stat, handler);
    };
    const Answer answer = ask(folder, send, check_in);
    if (answer.status->errNo == kXR_NotFound) return {};
    answer.check(folder, "listed");
    std::vector<FolderEntry> entries;
    auto* listing = answer.as<XrdCl::DirectoryList>();
    for (auto entry = listing->Begin(); entry != listing->End(); ++entry) {
      const XrdCl::StatInfo* info = (*entry)->GetStatInfo();
      entries.push_back({(*entry)->GetName(), info && info->TestFlags(XrdCl::StatInfo::IsDir)});
    }
    return entries;
  }
};

}  // namespace

extern "C" const RemoteClient* toptag_remote_client() {
  static const XrootdClient client;
  return &client;
}

}  // namespace toptag
