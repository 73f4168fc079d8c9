#pragma once

#include <TFile.h>

#include <filesystem>
#include <memory>
#include <string>

#include "delphes/directory.hpp"

namespace toptag {

/// A TFile that leaves the host process as it found it.
///
/// It takes its path literally, stays out of ROOT's global lists and gDirectory, throws where ROOT
/// would print, and never makes the classes of a file that it reads known to ROOT.
class RootFile final : public TFile {
 public:
  static std::unique_ptr<RootFile> open(std::shared_ptr<Source> source);
  /// The same content gives the same bytes. Messages call the file `shown_as`.
  static std::unique_ptr<RootFile> create(const std::filesystem::path& path,
                                          const std::filesystem::path& shown_as);

  RecordFile& records() { return *records_; }
  /// The objects of the top directory.
  const std::vector<StoredObject>& objects() const { return objects_; }
  /// The object, which the file owns. It must be a `T`.
  template <class T>
  T& load(const StoredObject& stored) {
    return *static_cast<T*>(load(stored, T::Class()));
  }
  /// Throws if a write has failed.
  void check() const;
  void finish();

  Bool_t WriteBuffer(const char* bytes, Int_t count) override;
  Int_t Recover() override { return 0; }

 private:
  RootFile(int descriptor, bool create, const std::filesystem::path& shown_as);
  TObject* load(const StoredObject& stored, const TClass* expected);
  InfoListRet GetStreamerInfoListImpl(bool) override;
  Int_t SysRead(Int_t descriptor, void* into, Int_t count) override;
  Long64_t SysSeek(Int_t descriptor, Long64_t offset, Int_t whence) override;
  Int_t SysStat(Int_t descriptor, Long_t*, Long64_t* size, Long_t*, Long_t*) override;
  void DoError(int level, const char* location, const char* format, va_list values) const override;

  std::filesystem::path shown_as_;
  std::unique_ptr<RecordFile> records_;  // Null in a file that is written.
  std::vector<StoredObject> objects_;
  std::int64_t position_ = 0;
  mutable std::string problem_;
};

}  // namespace toptag
