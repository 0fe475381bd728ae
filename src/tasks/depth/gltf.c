#include "tasks/depth/gltf.h"

#include "base/buffer.h"
#include "base/numeric.h"
#include "image/png_write.h"

#include <string.h>

enum { VIEW_VERTICES, VIEW_TEXTURE_POINTS, VIEW_TRIANGLES, VIEW_JPEG, VIEW_COUNT };
enum {
    GL_UNSIGNED_INT = 5125,
    GL_FLOAT = 5126,
    GL_ARRAY_BUFFER = 34962,
    GL_ELEMENT_ARRAY_BUFFER = 34963,
    GL_CLAMP_TO_EDGE = 33071
};

static void append_word(Buffer *buffer, size_t value) {
    buffer_append(buffer, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

static void append_chunk(Buffer *file, const char *type, Bytes content, char padding) {
    size_t padded = round_up(content.size, sizeof(uint32_t));
    append_word(file, padded);
    buffer_append(file, type, sizeof(uint32_t));
    buffer_append(file, content.data, content.size);
    memset(buffer_extend(file, padded - content.size), padding, padded - content.size);
}

static json_t *bound_json(const TexturedMesh *mesh, float (*pick)(float, float)) {
    SpacePoint bound = mesh->vertices.items[0];
    for (size_t i = 1; i < mesh->vertices.count; i++) {
        SpacePoint point = mesh->vertices.items[i];
        bound =
            (SpacePoint){pick(bound.x, point.x), pick(bound.y, point.y), pick(bound.z, point.z)};
    }
    return json_pack("[fff]", bound.x, bound.y, bound.z);
}

static json_t *accessor_json(int view, const char *type, int component, size_t count) {
    return json_pack("{si ss si sI}", "bufferView", view, "type", type, "componentType", component,
                     "count", (json_int_t)count);
}

/* Appends the arrays and the picture to `data`, and describes them. */
static void add_data(const TexturedMesh *mesh, json_t *root, Buffer *data) {
    size_t vertices = mesh->vertices.count, triangles = mesh->triangles.count;
    const Bytes parts[VIEW_COUNT] = {{mesh->vertices.items, vertices * sizeof(SpacePoint)},
                                     {mesh->texture_points.items, vertices * sizeof(TexturePoint)},
                                     {mesh->triangles.items, triangles * sizeof(Triangle)},
                                     mesh->jpeg};
    json_t *views = json_array();
    for (int i = 0; i < VIEW_COUNT; i++) {
        json_t *view = json_pack("{si sI sI}", "buffer", 0, "byteOffset", (json_int_t)data->size,
                                 "byteLength", (json_int_t)parts[i].size);
        if (i != VIEW_JPEG)
            json_object_set_new(
                view, "target",
                json_integer(i == VIEW_TRIANGLES ? GL_ELEMENT_ARRAY_BUFFER : GL_ARRAY_BUFFER));
        json_array_append_new(views, view);
        buffer_append(data, parts[i].data, parts[i].size);
    }
    json_t *positions = accessor_json(VIEW_VERTICES, "VEC3", GL_FLOAT, vertices);
    json_object_set_new(positions, "min", bound_json(mesh, fminf));
    json_object_set_new(positions, "max", bound_json(mesh, fmaxf));
    json_object_set_new(
        root, "accessors",
        json_pack("[ooo]", positions,
                  accessor_json(VIEW_TEXTURE_POINTS, "VEC2", GL_FLOAT, vertices),
                  accessor_json(VIEW_TRIANGLES, "SCALAR", GL_UNSIGNED_INT, 3 * triangles)));
    json_object_set_new(root, "bufferViews", views);
    json_object_set_new(root, "buffers", json_pack("[{sI}]", "byteLength", (json_int_t)data->size));
}

static void add_scene(json_t *root) {
    const char *unlit = "KHR_materials_unlit";
    json_object_set_new(root, "scenes", json_pack("[{s[i]}]", "nodes", 0));
    json_object_set_new(root, "nodes", json_pack("[{si}]", "mesh", 0));
    json_object_set_new(root, "meshes",
                        json_pack("[{s[{s{si si} si si}]}]", "primitives", "attributes", "POSITION",
                                  VIEW_VERTICES, "TEXCOORD_0", VIEW_TEXTURE_POINTS, "indices",
                                  VIEW_TRIANGLES, "material", 0));
    json_object_set_new(root, "materials",
                        json_pack("[{sb s{s{si} si} s{s{}}}]", "doubleSided", true,
                                  "pbrMetallicRoughness", "baseColorTexture", "index", 0,
                                  "metallicFactor", 0, "extensions", unlit));
    json_object_set_new(root, "extensionsUsed", json_pack("[s]", unlit));
    json_object_set_new(root, "textures", json_pack("[{si si}]", "source", 0, "sampler", 0));
    json_object_set_new(
        root, "samplers",
        json_pack("[{si si}]", "wrapS", GL_CLAMP_TO_EDGE, "wrapT", GL_CLAMP_TO_EDGE));
    json_object_set_new(root, "images",
                        json_pack("[{si ss}]", "bufferView", VIEW_JPEG, "mimeType", "image/jpeg"));
}

Bytes gltf_encode(const TexturedMesh *mesh, Arena *arena) {
    json_t *root = json_keep(arena, json_pack("{s{ss ss} si s[{}]}", "asset", "version", "2.0",
                                              "generator", OUR_SOFTWARE, "scene", 0, "scenes"));
    Buffer data = {.arena = arena}, file = {.arena = arena};
    if (mesh->triangles.count) {
        add_scene(root);
        add_data(mesh, root, &data);
    }
    buffer_append(&file, "glTF", sizeof(uint32_t));
    append_word(&file, 2);
    size_t length_place = file.size;
    append_word(&file, 0);
    append_chunk(&file, "JSON", json_text(root, false, 17, arena), ' ');
    if (data.size)
        append_chunk(&file, "BIN", buffer_bytes(&data), 0);
    memcpy(file.data + length_place, &(uint32_t){(uint32_t)file.size}, sizeof(uint32_t));
    return buffer_bytes(&file);
}

bool gltf_is_ours(Bytes file) {
    static const char GENERATOR[] = "\"generator\": \"" OUR_SOFTWARE "\"";
    return memmem(file.data, MIN(file.size, 128), GENERATOR, strlen(GENERATOR)) != NULL;
}
