// DRM_IOCTL_XE_DEVICE_QUERY: what the card says of itself.
#pragma once

#include "models.hpp"
#include "xe_abi.hpp"

namespace card {

// The memory regions' numbers, which are bits in a placement.
constexpr uint16_t kSystemRegion = 0, kVramRegion = 1;

void answerQuery(const Model& model, uint32_t card, xe::drm_xe_device_query& query);

} // namespace card
