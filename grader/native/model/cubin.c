#include "model/cubin.h"

#include <elf.h>

// Reads forwards through some bytes. Past their end it gives zeros.
typedef struct {
    Substring bytes;
    size_t at;
} Reader;

static bool has_more(const Reader *reader) {
    return reader->at < reader->bytes.length;
}

static void take(Reader *reader, void *into, size_t size) {
    memset(into, 0, size);
    if (has_more(reader) && size <= reader->bytes.length - reader->at)
        memcpy(into, reader->bytes.text + reader->at, size);
    reader->at = has_more(reader) ? reader->at + size : reader->bytes.length;
}

static uint32_t take_number(Reader *reader, size_t size) {
    uint32_t number = 0;
    take(reader, &number, size);
    return number;
}

static uint32_t take_leb128(Reader *reader, bool is_signed) {
    enum { MORE = 0x80, SIGN = 0x40, DIGIT_BITS = 7 };
    uint32_t value = 0, shift = 0, byte = MORE;
    for (; byte & MORE; shift += DIGIT_BITS) {
        byte = take_number(reader, 1);
        if (shift < 32) value |= (byte & (MORE - 1)) << shift;
    }
    return is_signed && byte & SIGN && shift < 32 ? value | UINT32_MAX << shift : value;
}

static Elf64_Ehdr file_header(Substring file) {
    Elf64_Ehdr header;
    take(&(Reader){file, 0}, &header, sizeof header);
    return header;
}

static Elf64_Shdr section_header(Substring file, uint32_t index) {
    Elf64_Shdr header;
    take(&(Reader){file, file_header(file).e_shoff + index * sizeof header}, &header,
         sizeof header);
    return header;
}

static Substring contents(Substring file, Elf64_Shdr section) {
    bool is_inside =
        section.sh_offset <= file.length && section.sh_size <= file.length - section.sh_offset;
    return is_inside ? (Substring){file.text + section.sh_offset, section.sh_size} : (Substring){0};
}

static bool is_named(Substring names, uint32_t at, const char *name) {
    size_t size = strlen(name) + 1;
    return at < names.length && size <= names.length - at && !memcmp(names.text + at, name, size);
}

static Elf64_Shdr section_named(Substring file, const char *name) {
    Elf64_Ehdr header = file_header(file);
    Substring names = contents(file, section_header(file, header.e_shstrndx));
    for (uint32_t index = 0; index < header.e_shnum; index++) {
        Elf64_Shdr section = section_header(file, index);
        if (is_named(names, section.sh_name, name)) return section;
    }
    return (Elf64_Shdr){0};
}

// Its number, or 0.
static uint32_t find_function(Substring file, const char *name, Elf64_Sym *symbol) {
    Elf64_Shdr table = section_named(file, ".symtab");
    Substring names = contents(file, section_header(file, table.sh_link));
    Reader reader = {contents(file, table), 0};
    for (uint32_t number = 0; has_more(&reader); number++) {
        take(&reader, symbol, sizeof *symbol);
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && is_named(names, symbol->st_name, name))
            return number;
    }
    return 0;
}

// .nv.info is a list of attributes: a format, a kind, and a value or the length of one.
static uint32_t register_count(Substring file, uint32_t function) {
    enum { FORMAT_WITH_LENGTH = 4, REGISTER_COUNT = 0x2F };
    Reader reader = {contents(file, section_named(file, ".nv.info")), 0};
    while (has_more(&reader)) {
        uint32_t format = take_number(&reader, 1), kind = take_number(&reader, 1);
        uint32_t length = take_number(&reader, 2);
        Reader value = reader;
        if (kind == REGISTER_COUNT && take_number(&value, 4) == function)
            return take_number(&value, 4);
        if (format == FORMAT_WITH_LENGTH) reader.at += length;
    }
    return 0;
}

// The function whose address is to be written at this place in the line table.
static uint32_t relocated_function(Substring file, size_t place) {
    Elf64_Shdr section = section_named(file, ".rela.nv_debug_line_sass");
    if (!section.sh_size) section = section_named(file, ".rel.nv_debug_line_sass");
    Reader reader = {contents(file, section), 0};
    while (has_more(&reader)) {
        Elf64_Rela relocation = {0};
        take(&reader, &relocation,
             section.sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel));
        if (relocation.r_offset == place) return ELF64_R_SYM(relocation.r_info);
    }
    return 0;
}

// The state of DWARF 2's line-number machine (section 6.2), and the header that steers it.
typedef struct {
    Reader reader;
    uint32_t address_unit, line_range, first_special;
    int8_t line_base;
    size_t operand_counts;  // where the header lists them, for each standard opcode
    uint32_t function, address, line;
} LineProgram;

// Runs one opcode, and says whether it adds a row to the table.
static bool run_line_opcode(LineProgram *program, Substring file) {
    enum { EXTENDED, COPY, ADVANCE_PC, ADVANCE_LINE, CONST_ADD_PC = 8, FIXED_ADVANCE_PC };
    enum { SET_ADDRESS = 2, LAST_OPCODE = 255 };
    Reader *reader = &program->reader;
    uint32_t opcode = take_number(reader, 1);
    if (opcode >= program->first_special || opcode == CONST_ADD_PC) {
        uint32_t special = (opcode == CONST_ADD_PC ? LAST_OPCODE : opcode) - program->first_special;
        program->address += special / program->line_range * program->address_unit;
        if (opcode != CONST_ADD_PC)
            program->line += program->line_base + special % program->line_range;
        return opcode != CONST_ADD_PC;
    }
    if (opcode == EXTENDED) {
        uint32_t length = take_leb128(reader, false);
        Reader operation = *reader;
        reader->at += length;
        if (take_number(&operation, 1) != SET_ADDRESS) return false;
        program->function = relocated_function(file, operation.at);
        program->address = take_number(&operation, 4);
        program->line = 1;
    } else if (opcode == ADVANCE_PC) {
        program->address += take_leb128(reader, false) * program->address_unit;
    } else if (opcode == ADVANCE_LINE) {
        program->line += take_leb128(reader, true);
    } else if (opcode == FIXED_ADVANCE_PC) {
        program->address += take_number(reader, 2);
    } else {
        Reader count = {reader->bytes, program->operand_counts + opcode - 1};
        for (uint32_t left = take_number(&count, 1); left; left--) take_leb128(reader, false);
    }
    return opcode == COPY;
}

static bool read_lines(Substring file, uint32_t function, uint32_t *lines, size_t count) {
    LineProgram program = {.reader = {contents(file, section_named(file, ".nv_debug_line_sass"))}};
    Reader *reader = &program.reader;
    bool has_rows = false;
    while (has_more(reader)) {
        size_t end = take_number(reader, 4);
        end += reader->at;
        take_number(reader, 2);  // the version
        size_t start = take_number(reader, 4);
        start += reader->at;
        program.address_unit = take_number(reader, 1);
        take_number(reader, 1);  // whether rows are statements
        program.line_base = (int8_t)take_number(reader, 1);
        program.line_range = larger(take_number(reader, 1), 1);
        program.first_special = take_number(reader, 1);
        program.operand_counts = reader->at;
        for (reader->at = start; reader->at < end && has_more(reader);) {
            if (!run_line_opcode(&program, file) || program.function != function) continue;
            if (program.address / MACHINE_OP_BYTES >= count) continue;
            lines[program.address / MACHINE_OP_BYTES] = program.line;
            has_rows = true;
        }
    }
    for (size_t i = 1; i < count; i++)
        if (!lines[i]) lines[i] = lines[i - 1];
    return has_rows;
}

bool cubin_find_kernel(Substring cubin, const char *symbol, CubinKernel *kernel) {
    Elf64_Sym entry;
    uint32_t function = find_function(cubin, symbol, &entry);
    if (!function) return false;
    *kernel = (CubinKernel){.text = contents(cubin, section_header(cubin, entry.st_shndx)),
                            .registers = register_count(cubin, function)};
    size_t count = kernel->text.length / MACHINE_OP_BYTES;
    if (!count || !kernel->registers) return false;
    kernel->text_lines = allocate_zeroed(count, sizeof *kernel->text_lines);
    if (read_lines(cubin, function, kernel->text_lines, count)) return true;
    free(kernel->text_lines);
    return false;
}
