#include "delphes/root_file.hpp"

#include <TClass.h>
#include <TError.h>
#include <TKey.h>
#include <TList.h>
#include <TROOT.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/pending_output.hpp"

namespace toptag {
namespace {

constexpr int zstd_level_1 = 501;
constexpr int no_descriptor = -2;  // TFile takes -1 to mean that it is closed.

bool belongs_to_tree(std::string_view name) {
  for (const char* prefix : {"TTree", "TBranch", "TLeaf", "TAtt", "ROOT::TIOFeatures"}) {
    if (name.starts_with(prefix)) return true;
  }
  return false;
}

}  // namespace

// The option "WEB" makes TFile's constructor leave the opening to its subclass, whose overrides
// then take part in it.
RootFile::RootFile(int descriptor, bool create, const std::filesystem::path& shown_as)
    : TFile("toptag.root", "WEB_WITHOUT_GLOBALREGISTRATION", "", zstd_level_1),
      shown_as_(shown_as) {
  fD = descriptor;
  fWritable = create;
  fOption = create ? "CREATE" : "READ";
  SetBit(kReproducible, create);
}

std::unique_ptr<RootFile> RootFile::open(std::shared_ptr<Source> source) {
  auto records = std::make_unique<RecordFile>(std::move(source));
  const TDirectory::TContext keep_directory;
  std::unique_ptr<RootFile> file(new RootFile(no_descriptor, false, records->path()));
  file->objects_ = top_objects(*records);
  file->records_ = std::move(records);
  file->Init(false);
  if (file->IsZombie() || !file->problem_.empty()) throw corrupt(file->shown_as_, file->problem_);
  return file;
}

std::unique_ptr<RootFile> RootFile::create(const std::filesystem::path& path,
                                           const std::filesystem::path& shown_as) {
  const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) throw unwritable(shown_as, std::strerror(errno));
  const TDirectory::TContext keep_directory;
  std::unique_ptr<RootFile> file(new RootFile(descriptor, true, shown_as));
  file->Init(true);
  file->check();
  return file;
}

TObject* RootFile::load(const StoredObject& stored, const TClass* expected) {
  Bytes content;
  // ROOT would parse a damaged record.
  const std::span header = records_->read_record(stored.position, stored.bytes, content);
  Fields fields(header, shown_as_);
  fields.require(fields.key().type == expected->GetName());
  std::string letters(header.begin(), header.end());
  char* start = letters.data();
  TKey key(this);  // As if it lay in the top directory, so that ROOT need not open any other.
  key.ReadKeyBuffer(start);
  const TDirectory::TContext keep_directory(this);
  TObject* object = key.ReadObj();
  if (!object || !problem_.empty()) throw corrupt(shown_as_, stored.path + " is unreadable");
  if (!GetList()->FindObject(object)) Append(object);  // The file owns it.
  return object;
}

// Only trees of other ROOT versions need their descriptions. Those of Delphes' classes would warn,
// and would clash with another file's or with libDelphes' own.
TFile::InfoListRet RootFile::GetStreamerInfoListImpl(bool) {
  if (GetVersion() % 1'000'000 == gROOT->GetVersionInt()) return {new TList, 0, {}};
  Bytes content;
  Fields header(records_->read_record(GetSeekInfo(), GetNbytesInfo(), content), shown_as_);
  header.require(header.key().type == "TList");
  InfoListRet all = TFile::GetStreamerInfoListImpl(false);
  if (!all.fList) return all;
  auto* kept = new TList;
  for (TObject* info : *all.fList) {
    if (belongs_to_tree(info->GetName())) kept->Add(info);
  }
  for (TObject* info : *kept) all.fList->Remove(info);
  all.fList->Delete();
  delete all.fList;
  return {kept, all.fReturnCode, {}};
}

Int_t RootFile::SysRead(Int_t descriptor, void* into, Int_t count) {
  if (!records_) return TFile::SysRead(descriptor, into, count);
  if (!records_->holds({position_, 0}) || count < 0) return 0;
  count = std::min<std::int64_t>(count, records_->size() - position_);
  records_->read(position_, {static_cast<unsigned char*>(into), static_cast<std::size_t>(count)});
  position_ += count;
  return count;
}

Long64_t RootFile::SysSeek(Int_t descriptor, Long64_t offset, Int_t whence) {
  if (!records_) return TFile::SysSeek(descriptor, offset, whence);
  if (whence != SEEK_SET) offset += whence == SEEK_CUR ? position_ : records_->size();
  return position_ = offset;
}

Int_t RootFile::SysStat(Int_t descriptor, Long_t*, Long64_t* size, Long_t*, Long_t*) {
  struct stat status;
  if (!records_ && fstat(descriptor, &status) != 0) return 1;
  *size = records_ ? records_->size() : status.st_size;
  return 0;
}

// TFile's own has the whole process ignore SIGINT while it writes, which loses a Ctrl-C.
Bool_t RootFile::WriteBuffer(const char* bytes, Int_t count) {
  for (Int_t done = 0; done < count;) {
    const auto written = ::write(fD, bytes + done, count - done);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) {
      SysError("WriteBuffer", "write failed");
      SetBit(kWriteError);
      SetWritable(false);
      return true;
    }
    done += written;
  }
  fBytesWrite += count;
  return false;
}

void RootFile::DoError(int level, const char*, const char* format, va_list values) const {
  if (level < kError || !problem_.empty()) return;
  const int cause = errno;
  char text[256];
  std::vsnprintf(text, sizeof text, format, values);
  problem_ = level == kSysError ? std::strerror(cause) : text;
}

void RootFile::check() const {
  if (!problem_.empty() || TestBit(kWriteError)) throw unwritable(shown_as_, problem_);
}

void RootFile::finish() {
  const TDirectory::TContext keep_directory;
  Write();
  Close();
  check();
}

}  // namespace toptag
