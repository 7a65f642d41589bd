// The bridge's one translation unit: parsing the SYCL headers is most of its build time.
#include "buffers.hpp"
#include "handles.hpp"
#include "images.hpp"
#include "launch.hpp"
#include "natives.hpp"
#include "spans.hpp"
#include "timing.hpp"
#include "usm.hpp"
