#include "cli/cli.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/cpu.h"
#include "base/report.h"
#include "base/text.h"
#include "base/text_buffer.h"
#include "cli/console.h"

enum { MAX_OPTIONS = 80, MAX_JOBS = 1024, HELP_COLUMN = 28 };
enum { KEY_OPERAND = 1, KEY_HELP = 256, KEY_VERSION, KEY_FIRST_OPTION };

// Keeps the word lists reachable until exit.
static CliWords operands;
static const char **volatile lists[MAX_OPTIONS];

void cli_usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    TileError error = error_format(format, arguments);
    va_end(arguments);
    error_append(&error, "; see %s --help", program_invocation_short_name);
    report_error(&error);
    exit(EXIT_USAGE);
}

static bool is_repeated(const CliOption *options, const CliOption *option)
{
    for (; options < option; options++)
        if (strcmp(options->name, option->name) == 0)
            return true;
    return false;
}

static void print_option(const CliOption *option)
{
    int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    width += printf("--%s %s", option->name, option->value ? option->value : "");
    if (width >= HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

static void print_help(const CliCommand *command)
{
    const char *program = program_invocation_short_name;
    for (const char *form = command->usage; *form;) {
        int length = (int)strcspn(form, "\n");
        printf("%s %s %.*s\n", form == command->usage ? "Usage:" : "      ", program, length, form);
        form += length + (form[length] == '\n');
    }
    printf("%s\n\n", command->summary);
    for (const CliOption *option = command->options; option->name; option++)
        if (!is_repeated(command->options, option))
            print_option(option);
    print_option(&(CliOption){.name = "help", .letter = 'h', .help = "show this help"});
    print_option(&(CliOption){.name = "version", .help = "show the version"});
    printf("\nThe manual is %s(1).\n", program);
}

static void add_word(CliWords *words, const char *word)
{
    *ARRAY_APPEND(words->items, words->count) = word;
}

static void describe_options(const CliOption *options, struct option *names, char *letters)
{
    letters = stpcpy(letters, "-:h");
    *names++ = (struct option){"help", no_argument, NULL, KEY_HELP};
    *names++ = (struct option){"version", no_argument, NULL, KEY_VERSION};
    for (int i = 0; i < MAX_OPTIONS && options[i].name; i++) {
        if (is_repeated(options, &options[i]))
            continue;
        bool has_value = options[i].value != NULL;
        *names++ = (struct option){options[i].name, has_value, NULL, KEY_FIRST_OPTION + i};
        if (options[i].letter)
            letters += snprintf(letters, 3, "%c%s", options[i].letter, has_value ? ":" : "");
    }
}

static bool take_option(const CliOption *options, int key)
{
    const char *name = NULL;
    for (int i = 0; i < MAX_OPTIONS && options[i].name; i++) {
        if (!name && (key == KEY_FIRST_OPTION + i || key == options[i].letter))
            name = options[i].name;
        if (!name || strcmp(name, options[i].name) != 0)
            continue;
        if (options[i].flag) {
            *options[i].flag = true;
        } else if (options[i].text) {
            *options[i].text = optarg;
        } else {
            add_word(options[i].list, optarg);
            lists[i] = options[i].list->items;
        }
    }
    return name != NULL;
}

static void take_key(const CliCommand *command, int key, const char *word)
{
    if (key == KEY_OPERAND) {
        add_word(&operands, optarg);
    } else if (key == KEY_HELP || key == 'h') {
        print_help(command);
        exit(console_finish());
    } else if (key == KEY_VERSION) {
        printf("%s (Decitile) %s\n", program_invocation_short_name, TILE_VERSION);
        exit(console_finish());
    } else if (key == ':') {
        cli_usage_error("%s needs a value", word);
    } else if (!take_option(command->options, key)) {
        // What follows = may be a password.
        cli_usage_error("%.*s: no such option", (int)strcspn(word, "="), word);
    }
}

// Or the next file to be opened would take a closed stream's number, and its output. Opened the
// wrong way round, the stand-in fails as the closed stream would.
static void occupy_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 &&
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) != stream)
            _exit(EXIT_FAILED);
}

CliWords cli_parse(const CliCommand *command, int argc, char **argv)
{
    occupy_closed_streams();
    console_open();
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_IGN);
    struct option names[MAX_OPTIONS + 3] = {0};
    char letters[2 * MAX_OPTIONS + 4];
    describe_options(command->options, names, letters);
    while (optind < argc) {
        const char *word = argv[optind];
        if (word[0] == '-' && (isdigit((unsigned char)word[1]) || word[1] == '.')) {
            add_word(&operands, argv[optind++]);
            continue;
        }
        int key = getopt_long(argc, argv, letters, names, NULL);
        if (key == -1)
            break;
        take_key(command, key, word);
    }
    while (optind < argc)
        add_word(&operands, argv[optind++]);
    return operands;
}

double cli_number(const char *option, const char *text, double min, double max)
{
    double value = 0;
    if (!text_to_double(text, &value) || value < min || value > max)
        cli_usage_error("%s %s: expected a number from %g to %g", option, text, min, max);
    return value;
}

int cli_choice(const char *option, const char *text, const char *const *names, size_t count)
{
    int choice = text_choice(text, names, count);
    if (choice >= 0)
        return choice;
    TextBuffer expected = {0};
    buffer_add(&expected, "%s", names[0]);
    for (size_t i = 1; i < count; i++)
        buffer_add(&expected, "%s%s", i + 1 < count ? ", " : " or ", names[i]);
    cli_usage_error("%s %s: expected %s", option, text, expected.text);
}

int cli_jobs(const char *text)
{
    long jobs = 0;
    if (!text)
        return cpu_count();
    if (!text_to_long(text, 1, MAX_JOBS, &jobs))
        cli_usage_error("-j %s: expected a whole number from 1 to %d", text, MAX_JOBS);
    return (int)jobs;
}

void cli_open_inputs(Inputs *inputs, CliWords paths, const char *kind)
{
    if (paths.count == 0 && isatty(STDIN_FILENO))
        cli_usage_error("no %s given, as arguments or on standard input", kind);
    inputs_open(inputs, paths);
}
