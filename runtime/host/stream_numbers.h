// The integers that stand for streams in Fortran: a stream's address, or a small number where that does not fit.
// Programs for PGI's compilers before 2015 keep streams in default integers.
#ifndef CUF_HOST_STREAM_NUMBERS_H
#define CUF_HOST_STREAM_NUMBERS_H

#include "views.h"

namespace cuf {

/// Sets an integer of any kind to a new stream.
void store_stream(Any number, cudaStream_t stream);
index_t stream_number(cudaStream_t stream);
bool is_small_stream_number(index_t number);
/// The stream has been destroyed.
void free_stream_number(index_t number);

}  // namespace cuf

#endif
